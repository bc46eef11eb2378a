from tests.support.screens import using_dashboard


async def test_an_earlier_version_is_compared_and_restored_by_key(repo, cockpit):
    repo.write("HANDOFF.md", "Next step: Round [/b] per line\n")
    cockpit("handoff", "set", "--next", "Ship it")

    async with using_dashboard() as user:
        await user.sees("Ship it")
        await user.press("H")
        await user.sees("2 versions", "current")
        await user.press("j", "enter")
        await user.sees("-Next step: Ship it", "+Next step: Round [/b] per line")
        await user.press("escape", "r", "y")
        await user.sees("Restored v-")

    assert repo.read("HANDOFF.md") == "Next step: Round [/b] per line\n"
