"""`plan -o markdown`: users' text stays text, and the comment stays within its bound."""

import re
from dataclasses import replace
from html.parser import HTMLParser

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aksflow.manifests.reader import ManifestError
from aksflow.preview import markdown
from aksflow.preview.outcome import (
    FieldChange,
    Finding,
    Planned,
    Preview,
    Report,
    SelectingPolicy,
    Wait,
)
from tests.support.bridge.scene import manifest

PIECES = [
    *("`", "```", "`" * 99, "~~~", "|", "\\", "\\|", "\n", "\r", "\n\n", "    ", "\x1b", "\u202e"),
    *(
        "@team",
        "#1",
        ":x:",
        "www.example.com",
        "[a](b)",
        "**",
        "$a$",
        "&#64;",
        "\n/merge",
        "\ud800",
    ),
    *("<img src=x>", "</code>", "</details>", "<!--", "\n# ", "\n- ", "é"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


class Rendered(HTMLParser):
    """A comment's tags, and its text outside and inside code."""

    def __init__(self, comment):
        super().__init__()
        self.tags, self.prose, self.code, self._depth = [], "", "", 0
        self.feed(MarkdownIt().enable(["table", "strikethrough"]).render(comment))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._depth += tag == "code"

    def handle_endtag(self, tag):
        self.tags.append(f"/{tag}")
        self._depth -= tag == "code"

    def handle_data(self, data):
        if self._depth:
            self.code += data
        else:
            self.prose += data


def cluster(text, name=None, fields=1):
    change = FieldChange(text, text, {text: text}, note=text)
    step = Planned("Update", text, text, 0, changes=(change,) * fields, class_="Update")
    held = replace(step, held_by=("ChangePolicy",), policies=(text,))
    findings = [Finding(text, text, warning=True), Finding(text, text, True), Finding(text, text)]
    policies = [SelectingPolicy(text, text, ("Update",), (Wait(text, text),))]
    return Preview(text, name or text, [step, held], findings, [text], [text], policies=policies)


def comments(text):
    """Each kind of comment, with the text in every place that a user or Azure can fill."""
    return [
        markdown.render(Report([cluster(text)], findings=[Finding(text, text)])),
        markdown.render(Report(errors=[ManifestError(text, 1, text, text, text)])),
        markdown.failure(text),
    ]


@given(texts)
@example("".join(PIECES))
@settings(deadline=None)
def test_no_text_changes_the_structure_or_leaves_code(text):
    for comment, plain in zip(comments(text), comments("a"), strict=True):
        found, expected = Rendered(comment), Rendered(plain)
        assert (found.tags, found.prose) == (expected.tags, expected.prose)
        assert not re.search("[\x1b\r\u202e\ud800]", comment)


def test_the_text_can_still_be_read():
    text = "`a` | @b <c> &amp;"
    assert all(text in Rendered(comment).code for comment in comments(text))
    assert Rendered(comments(text)[0]).code.count(f"{text}/{text}") == 4


def test_a_large_plan_loses_its_fields_first():
    comment = markdown.render(Report([cluster("a" * 40, f"c{n}", fields=50) for n in range(20)]))
    assert len(comment.encode()) <= markdown.MAX_BYTES
    assert "Left out to fit a comment: the changed fields.**" in comment
    assert Rendered(comment).tags.count("details") == 20


def test_a_huge_plan_keeps_its_total_and_warnings_and_says_what_it_lacks():
    comment = markdown.render(Report([cluster("é" * 20, f"c{n}") for n in range(300)]))
    tags = Rendered(comment).tags
    assert markdown.MAX_BYTES - 2000 < len(comment.encode()) <= markdown.MAX_BYTES
    assert "**600 steps in 300 of 300 clusters (600 Update); 300 held;" in comment
    assert comment.partition("#### Blocked")[0].count("\n- ") == 300
    assert int(re.search(r"(\d+) detailed plans", comment)[1]) + tags.count("details") == 300
    assert tags[-4:] == ["/code", "code", "/code", "/p"]


def test_one_endless_message_stays_within_the_bound():
    for comment in comments("𝄞" * 30_000 + "\n" + "𝄞\n" * 30_000):
        assert len(comment.encode()) <= markdown.MAX_BYTES


def test_clusters_without_changes_take_no_room():
    unchecked = [Finding("Unchecked", "The edits were not validated.")]
    comment = markdown.render(Report([Preview("a", f"c{n}", [], unchecked) for n in range(50)]))
    assert "**No changes in Azure.**" in comment
    assert (comment.count("not validated"), "a/c" in comment) == (1, False)


def test_errors_in_the_files_are_a_comment_too(offline):
    result = offline("plan", "-f", "-", "-o", "markdown", stdin=manifest(version=1.3), exits=1)
    assert "**The files have 1 error, so nothing was planned.**" in result.stdout
    assert "spec.version" in Rendered(result.stdout).code
