"""`fields`, `--root` and `--read-only` on real servers."""

import pytest

from wire import ERAS, Number, decode, encode, eventually
from workspace import Workspace, allowed_folders, wait_for

pytestmark = pytest.mark.parametrize("era", ERAS)


def test_fields_shrink_both_copies_and_keep_numbers(era: str, workspace: Workspace) -> None:
    rows = [
        {"atoms": Number(str(2**100 + 1)), "latitude": Number("59.91386800000001")},
        {"atoms": Number(str(2**64)), "latitude": Number("-12.0")},
    ]
    with workspace.gateway("fastmcp", era) as client:
        listed = client.call("cities", fields="atoms,latitude")
        assert encode(decode(listed.text)) == encode(rows)
        assert listed.result["structuredContent"] == {"result": rows}

        as_text = client.call("cities_as_text", fields="atoms,latitude")
        assert encode(decode(as_text.text)) == encode(rows)
        assert as_text.result["structuredContent"] == {"result": as_text.text}

        own = client.call("own_fields", fields="asked")
        assert own.result["structuredContent"] == {"asked": "asked", "other": "kept"}


def test_fields_select_from_a_json_file(era: str, workspace: Workspace) -> None:
    path = str(workspace.project / "public/settings.json")
    with workspace.gateway("filesystem", era) as client:
        read = client.call("read_text_file", path=path, fields="serial,ratio")
        assert read.text == '{"serial":123456789012345678901234567890,"ratio":1.10}'
        assert read.result["structuredContent"] == {"content": read.text}


def test_fields_leave_prose_whole_with_a_note(era: str, workspace: Workspace) -> None:
    repository = str(workspace.repository)
    with workspace.gateway("git", era) as client:
        whole = client.call("git_status", repo_path=repository).result["content"]
        *data, note = client.call("git_status", repo_path=repository, fields="a").result["content"]
        assert data == whole
        assert "fields" in note["text"]


def test_an_unknown_field_stops_the_call_before_it_writes(era: str, workspace: Workspace) -> None:
    entities = [{"name": "Oslo", "entityType": "city", "observations": []}]
    with workspace.gateway("memory", era) as client:
        refused = client.call("create_entities", entities=entities, fields="nmae")
        assert refused.failed
        assert "unknown field(s): nmae" in refused.text
        assert client.call("read_graph").result["structuredContent"]["entities"] == []


def test_a_root_narrows_a_file_server(era: str, workspace: Workspace) -> None:
    root, outside = workspace.project / "public", workspace.project / "notes.txt"
    (root / "link").symlink_to(outside)
    # With no roots from the client, the server itself would allow the whole project.
    with workspace.gateway("filesystem", era, capabilities={}, options=["--root", root]) as client:
        assert "demo" in client.call("read_text_file", path="settings.json").text
        assert not client.call("write_file", path=str(root / "new.txt"), content="a").failed
        for refused in [
            client.call("read_text_file", path=str(outside)),
            client.call("read_text_file", path="../notes.txt"),
            client.call("read_text_file", path="link"),
            client.call("read_multiple_files", paths=["settings.json", str(outside)]),
            client.call("write_file", path=str(outside), content="lost"),
            client.call("move_file", source="new.txt", destination="../moved.txt"),
        ]:
            assert refused.failed
            assert "outside" in refused.text
            assert "twee" not in refused.text
    assert "twee" in outside.read_text(encoding="utf-8")
    assert (root / "new.txt").read_text() == "a"


def test_a_root_narrows_the_roots_of_the_client(era: str, workspace: Workspace) -> None:
    root = workspace.project / "public"
    with workspace.gateway("filesystem", era, options=["--root", root]) as client:
        eventually(lambda: allowed_folders(client) == [root])


def test_a_root_guards_a_repository(era: str, workspace: Workspace) -> None:
    repository = str(workspace.repository)
    with workspace.gateway("git", era, options=["--root", repository]) as client:
        assert "a.txt" in client.call("git_status", repo_path=repository).text
        assert not client.call("git_add", repo_path=repository, files=["a.txt"]).failed
        assert "+two" in client.call("git_diff_staged", repo_path=repository).text
        refused = client.call("git_status", repo_path=str(workspace.project))
        assert refused.failed
        assert "outside" in refused.text


def test_read_only_serves_exactly_the_tools_that_say_so(era: str, workspace: Workspace) -> None:
    servers = ["everything", "filesystem", "memory", "git", "fastmcp"]
    with workspace.gateway(servers, era) as client:
        wait_for(client, servers)
        tools = client.tools()
    reading = [name for name in tools if tools[name].get("annotations", {}).get("readOnlyHint")]

    path = workspace.project / "new.txt"
    with workspace.gateway(servers, era, options=["--read-only"]) as client:
        wait_for(client, servers)
        assert list(client.tools()) == reading
        hidden = client.call("filesystem__write_file", path=str(path), content="a")
        assert hidden.reply == client.call("filesystem__missing").reply
        assert not client.call("memory__read_graph").failed
    assert not path.exists()
