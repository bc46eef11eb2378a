from cockpit.demo import script
from cockpit.demo.throwaway_home import staged
from cockpit.tui.panes.activity import pane
from tests.support.screens import using_dashboard


async def test_in_the_demo_a_denial_and_a_reply_reach_the_scripted_agent(monkeypatch):
    monkeypatch.setattr(pane, "_TIME_TO_READ", 0)
    monkeypatch.setattr(script, "_BEATS_TO_ANSWER", 1000)

    with staged() as play:
        async with using_dashboard() as user:
            await user.sees("┃ $ make migrate", "X deny")
            await user.settled()
            await user.bursts("R", *"Later", "enter")
            await user.sees("◌ reply follows once this request is answered")
            await user.press("X")
            beats = play.beats()  # by hand, or later work would scroll the denial away

            def has_heard():
                next(beats)
                return "leave the database" in play.checkout.path.read_text()

            await user.until(has_heard)
            await user.sees("− make migrate  refused", "you  Later", "✓ reply arrived")
