"""Claims about where the work stands: all committed, all pushed, and where to resume."""

import re
from collections.abc import Iterator
from itertools import islice

from cockpit.base.findings import Finding
from cockpit.base.text import plural
from cockpit.handoff.page.store import other_changes
from cockpit.handoff.page.topics import Topic
from cockpit.lint.claims.mentions import Mention, Passage, find_all, holding, limited
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.claims.path_names import is_run, next_step_lines, next_steps, paths_named
from cockpit.lint.git_facts import GitFacts
from cockpit.lint.rules.branches import branch_near
from cockpit.prose.similar import key_words
from cockpit.prose.word_list import WordList

MOVED_ON_AFTER = 2
"""The commits elsewhere that it takes to doubt a next step. One is often a quick fix."""

_STEPS_IN_A_BACKLOG = 3
_ALL = r"\b(?:everything|all(?: (?:the |my )?(?:work|changes|commits|code))?|alles|todo|tudo|tout)"
_IS = r"(?:'s| is| are| has been| have been| ist| está| est)?+(?: now)?+"
_COMMITTED = r"(?:committed|committet|eingecheckt|commiteado|commitado|commité)"
_PUSHED = r"(?:pushed|gepusht|pusheado|poussé)"
_CLEAN = (
    rf"(?i){_ALL}{_IS} {_COMMITTED}|\b(?:working (?:tree|directory|copy)|work ?tree|git status)"
    r"[:*`]{0,4}(?: is)?+[ *]{1,3}clean\b|\bclean (?:working |work)?tree\b|\bnothing (?:is |left )?"
    r"uncommitted|\bno uncommitted (?:changes|work|files)|工作区干净|全部已提交|すべてコミット済み?"
)
_ALL_PUSHED = (
    rf"(?i){_ALL}{_IS} (?:{_COMMITTED}(?: and| und| y| e| et| &|,) )?{_PUSHED}"
    r"|\bcommitted (?:and|&|\+) pushed|\b(?:is|fully) pushed|\bnothing (?:to push|unpushed)"
    r"|\b(?:in sync|up[ -]to[ -]date) with `?origin|\bno unpushed \w++|全部已推送|プッシュ済み?"
)
_CLEAN_CUES = (
    *("committe", "commitea", "commitad", "commité", "eingecheckt"),
    *("clean", "干净", "已提交", "コミット済"),
)
_PUSHED_CUES = ("push", "pouss", "origin", "已推送", "プッシュ済")
_RESUME = r"\b(?:[Rr]esume|[Cc]ontinue|[Pp]ick up|[Cc]arry on)\b(?: with| on| in| at)?+ "
_PLAIN_WORD = r"(?<![\w./-])[^\W\d]{3,}+(?![./-]?\w)"
_RUNS = WordList("run, rerun, execute")
_NO_SUBJECT = WordList("next, session, from, here, where, work, task, phase, step, test*")
_UNSURE = WordList("""
    not, never, no, if, when, once, until, unless, before, after, must, should, ensure, sure,
    verify, check, confirm, expect*, keep, require*, need*, except, was, were, will, always, nicht,
    kein*, não, pas, не, 未, 不, 没, 确认, 确保, ない, 않
""")


def check_progress(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    clean = find_all(holding(passages, *_CLEAN_CUES), _CLEAN)
    pushed = find_all(holding(passages, *_PUSHED_CUES), _ALL_PUSHED)
    yield from _false_clean(_statements(clean, evidence), evidence)
    yield from _false_pushed(_statements(pushed, evidence), evidence)
    yield from _stale_next_step(passages, evidence)


def _statements(mentions: list[Mention], evidence: GitFacts) -> list[Mention]:
    """As opposed to denials, conditions, instructions and pasted output."""
    return [
        mention
        for mention in mentions
        if not mention.in_code
        and not _UNSURE.is_in(re.split(r",|—", mention.before)[-1], *mention.passage.leads)
        and not re.search(r"(?i)\b(?:except|but|apart|besides|other than|before)\b", mention.after)
        and "[ ]" not in mention.before
        and not is_elsewhere(mention, evidence)
    ]


def _uncommitted(evidence: GitFacts) -> list[str]:
    facts = evidence.facts
    changes = other_changes(facts.project, facts.page, facts.repo) if facts.repo else ()
    return [each.path for each in changes]


def _false_clean(claims: list[Mention], evidence: GitFacts) -> Iterator[Finding]:
    if claims and (files := _uncommitted(evidence)):
        message = f"not everything is committed: {plural(len(files), 'file')}, such as {files[0]}"
        fix = "Commit them, or say in the page what they are."
        yield Finding("not-committed", "warning", claims[0].line, claims[0].token, message, fix)


def _false_pushed(claims: list[Mention], evidence: GitFacts) -> Iterator[Finding]:
    if not claims or not evidence.remote_tips or evidence.is_shallow:
        return
    claim = claims[0]
    checkout = evidence.facts.project.checkout
    named = branch_near(claim, evidence) or (checkout and checkout.branch)
    branch = (named or "").removeprefix("origin/")
    if not (tip := evidence.refs.get(f"refs/heads/{branch}")):
        return
    unpushed = evidence.ancestors(tip) - evidence.ancestors(*evidence.remote_tips.values())
    changed = _files_changed_by(unpushed, evidence)
    if count := sum(not all(map(evidence.is_note, files)) for files in changed.values()):
        message = f"{branch} has {plural(count, 'commit')} that no remote has"
        fix = "Push them, or say that they are local."
        yield Finding("not-pushed", "warning", claim.line, claim.token, message, fix)


def _files_changed_by(commits: set[str], evidence: GitFacts) -> dict[str, list[str]]:
    """Of the newest few hundred, and leaving out merges."""
    own = [each for each in evidence.history.values() if each.sha in commits][:300]
    pairs = [(each.parents[0], each.sha) for each in own if len(each.parents) == 1]
    differences = evidence.differences(pairs)
    return {sha: [each.path for each in changes] for (_, sha), changes in differences.items()}


def _stale_next_step(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    """Parallel threads share a branch, so work on any of the page's next steps clears them all."""
    page = evidence.facts.page
    lines = next_step_lines(page)
    steps = [each for each in passages if each.lines[-1].number in lines or _says_resume(each)]
    subjects = limited(subject for step in steps for subject in _subjects(step, evidence))
    # A later step is waiting its turn, and a command is run without being changed.
    openings = {step.body[0].number for step in next_steps(page) if step.body}
    due = (
        mention
        for mention, _ in subjects
        if _says_resume(mention.passage) or mention.passage.lines[0].number in openings
        if not is_run(mention) and not _RUNS.ends(mention.before.rstrip("`* "))
    )
    is_a_backlog = len(page.parts(Topic.NEXT)) >= _STEPS_IN_A_BACKLOG + len(page.threads)
    if is_a_backlog or not (mention := next(due, None)) or not (head := evidence.refs.get("HEAD")):
        return
    since = evidence.written_on(mention.line)
    if not since or since == head:
        return
    changed = _files_changed_by(evidence.ancestors(head) - evidence.ancestors(since), evidence)
    commits = [sha for sha, files in changed.items() if not all(map(evidence.is_doc, files))]
    if len(commits) < MOVED_ON_AFTER:
        return
    touched = {file for files in changed.values() for file in files} | {*_uncommitted(evidence)}
    topics = key_words(" ".join([*touched, *(evidence.history[sha].title for sha in changed)]))
    if any(key_words(words) <= topics for _, words in subjects):
        return
    latest = next(file for file in changed[commits[0]] if not evidence.is_doc(file))
    message = f"the {plural(len(commits), 'commit')} since this was written left {mention.token}"
    message += f" alone; the last changed {latest}"
    fix = "Say what the next step is now: `cockpit handoff set --next TEXT`."
    yield Finding("stale-next-step", "warning", mention.line, mention.token, message, fix)


def _says_resume(passage: Passage) -> bool:
    return not passage.fenced and bool(re.search(_RESUME, passage.bare[:40]))


def _subjects(step: Passage, evidence: GitFacts) -> Iterator[tuple[Mention, str]]:
    """The code that a step is about, with the words that any work on it would show."""
    for named in paths_named(step):
        if (path := named.find_in(evidence.tree)) and not evidence.is_doc(path):
            yield named.mention, path.rpartition("/")[2].partition(".")[0] or path
    if resume := re.search(_RESUME, step.bare):
        words = re.compile(_PLAIN_WORD).finditer(step.bare, resume.end(), resume.end() + 40)
        for word in islice(words, 3):  # "the tax work"
            if word[0].lower() in evidence.tree.stems and not _NO_SUBJECT.ends(word[0]):
                yield Mention(step, *word.span()), word[0]
