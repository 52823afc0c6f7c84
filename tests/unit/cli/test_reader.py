"""A file reads the same in any encoding or layout, or gets an error that names the cause."""

import json
from pathlib import Path

import pytest
import yaml

from aksflow.manifests import parsing, reader, yaml_loader
from aksflow.manifests.writing import to_yaml

EXAMPLE = Path(__file__).parents[3] / "examples" / "quickstart.yaml"
CLEAN = EXAMPLE.read_text()
OBJECTS = list(yaml.safe_load_all(CLEAN))


def as_kubectl_prints(item):
    metadata = item["metadata"] | {
        "uid": "6f1c",
        "generation": 3,
        "resourceVersion": "77",
        "creationTimestamp": "2030-01-01T00:00:00Z",
        "finalizers": ["cluster.cluster.x-k8s.io"],
        "managedFields": [{"manager": "kubectl", "fieldsV1": {"f:spec": {}}}],
    }
    return item | {"metadata": metadata, "status": {"ready": True}}


def listed(items):
    return {"apiVersion": "v1", "kind": "List", "items": list(items)}


def read(tmp_path, content):
    path = tmp_path / "cluster.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return reader.read([str(path)], "default")


SAME = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "byte order marks of joined files": CLEAN.replace("---\n", "---\n\ufeff"),
    "PowerShell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a byte order mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty documents": f"---\n# nothing\n---\n{CLEAN}\n---\n\n...\n",
    "anchors": CLEAN.replace("  clusterName: demo\n  rep", "  clusterName: &c demo\n  rep").replace(
        "      clusterName: demo", "      <<: {clusterName: *c}"
    ),
    "whole number with a point": CLEAN.replace("replicas: 2", "replicas: 2.0"),
    "JSON with tabs": json.dumps(listed(OBJECTS), indent="\t"),
    "JSON stream": "\n".join(map(json.dumps, OBJECTS)),
    "JSON objects on one line": "".join(map(json.dumps, OBJECTS)),
    "JSON between tabs": f"\t{json.dumps(listed(OBJECTS))}\n\t",
    "jq": "\r\n".join(json.dumps(item, indent=2) for item in OBJECTS).encode("utf-16"),
    "redefined anchor": CLEAN.replace("  name: demo\n", "  name: &name demo\n").replace(
        "kind: ", "kind: &name "
    ),
    "kubectl get": yaml.safe_dump(listed(map(as_kubectl_prints, OBJECTS))),
}


@pytest.mark.parametrize("form", SAME)
def test_encoding_and_layout_do_not_change_the_objects(tmp_path, form):
    manifests = read(tmp_path, SAME[form])
    assert manifests.errors == []
    assert [document.object for document in manifests.documents] == [
        item | {"metadata": item["metadata"] | {"namespace": "default"}} for item in OBJECTS
    ]


BILLION_LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)
)
CHAIN = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: *a{n}, k{n}: *a{n}}}\n" for n in range(60)
)
REFUSED = {
    "duplicate key": ("kind: A\nspec:\n  a: 1\n  a: 2\n", 4, "duplicate of the key on line 3"),
    "no separator": ("kind: A\nkind: B\n", 2, "put --- between objects"),
    "tab": ("kind: A\nspec:\n\ta: 1\n", 3, "spaces, not tabs"),
    "variable in braces": ("kind: A\nmetadata: {name: ${NAME}}\n", 2, "envsubst"),
    "Helm template": ("kind: A\nname: {{ .Values.name }}\n", 2, "render it first"),
    "no-break space": ("apiVersion:\u00a0v1\nkind: A\n", 1, "no-break spaces"),
    "comment in JSON": ('// Exported\n{\n  "kind": "A"\n}', 1, "remove the comment"),
    "Markdown": ("```yaml\nkind: A\n```\n", 1, "Markdown fence"),
    "Latin-1": ("kind: A\n# caf\xe9\n".encode("latin-1"), 2, "save it as UTF-8"),
    "control character": ("kind: A\nb: \x1b\n", 2, "control character"),
    "no kind": ("replicas: 3\n", 1, "give it an apiVersion and a kind"),
    "bare list": ("[{}]", 1, "kind: List"),
    "alias to itself": ("a: &a [*a]\n", 1, "no finished &a"),
    "endless aliases": (BILLION_LAUGHS, 16, "aliases that expand past"),
    "endless merges": (MERGES, 17, "aliases that expand past"),
    "merge of a scalar": ("kind: A\nspec:\n  <<: 1\n", 3, "<< takes a mapping"),
    "error in the third JSON object": ('{"kind": "A"}\n{"kind": "B"}\n{"a" 1}', 3, "not valid"),
    "too many values": ("a: [" + "1," * yaml_loader.MAX_VALUES + "]", 1, "400000 values"),
    "deep by aliases": (CHAIN, 100, "nested more than"),
    "deep": ("[" * 200 + "]" * 200, 1, "nested more than"),
    "deeper than libyaml goes": ("[" * 100_000 + "]" * 100_000, 1, "nested more than"),
    "oversized": ("#" * (reader.MAX_BYTES + 1), 1, "larger than 8 MiB"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_an_unreadable_file_gets_an_error_with_the_line_and_the_fix(tmp_path, form):
    content, line, advice = REFUSED[form]
    (error,) = read(tmp_path, content).errors
    assert advice in error.message
    assert error.line == line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bad_line", ["kind: B", "b: \x1b", "\tb: 1"])
def test_line_numbers_count_blank_lines_in_any_encoding(tmp_path, encoding, newline, bad_line):
    text = newline.join(["# caf\xe9", "kind: A", "", "", "a: {}", bad_line, ""])
    (error,) = read(tmp_path, text.encode(encoding)).errors
    assert error.line == 6


def test_a_mapping_overrides_what_it_merges_and_tags_are_ignored():
    text = "a: &a {x: 1, z: 1}\nb: {x: !!str 2, <<: [*a, {z: 3, w: !Ref 4}], 5: <<}"
    duplicates = []
    (node,) = parsing.parse(text, duplicates)
    assert node.value["b"] == {"x": "2", "z": 1, "w": 4, "5": "<<"}
    assert duplicates == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("2030-12-24", "2030-12-24"), ("22:00", "22:00"), ("1.33.5", "1.33.5"), ("1.30", 1.3)),
        *(("y", True), ("Off", False), ("010", 8), ("1e3", 1000), ("~", None), ("33%", "33%")),
        *(("1_000", 1000), ("0x1F", 31), ("0o17", 15), ("09", 9), (".inf", ".inf"), ("yEs", "yEs")),
    ],
)
def test_unquoted_scalars_resolve_as_in_kubectl_and_strings_round_trip(text, value):
    assert yaml_loader.scalar(text) == value
    assert next(parsing.parse(to_yaml([text]), [])).value == [text]


def test_json_in_a_block_scalar_stays_text():
    text = '{"a": 1}\n---\nb: |\n  {"x":1}\n  {"y":2}'
    documents = [node.value for node in yaml_loader.load_all(text, [])]
    assert documents == [{"a": 1}, {"b": '{"x":1}\n{"y":2}'}]


def test_each_value_of_a_json_stream_has_its_own_line():
    documents = yaml_loader.load_all('{"a":\r\n1}\r\n\r\n{"b": 2} {\r\n"c": 3}', [])
    assert [child.line for node in documents for child in node.children.values()] == [1, 4, 5]


def test_json_may_escape_an_emoji(tmp_path):
    item = {"kind": "A", "text": "\U0001f680 \\ud83d"}
    assert read(tmp_path, json.dumps(item)).documents[0].object == item


def test_each_manifest_in_a_folder_is_read_once(tmp_path):
    for name in ("a.yaml", "b.JSON", "notes.md", ".hidden.yaml", "inner/c.yml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps({"kind": name}))

    def kinds(**options):
        manifests = reader.read([str(tmp_path), str(tmp_path / "a.yaml")], "default", **options)
        return [document.object["kind"] for document in manifests.documents]

    assert kinds() == ["a.yaml", "b.JSON"]
    assert kinds(recursive=True) == ["a.yaml", "b.JSON", "inner/c.yml"]
