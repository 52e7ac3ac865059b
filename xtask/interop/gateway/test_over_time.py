"""What a lone server sends or does outside a single request and its reply."""

import pytest

from transcript import assert_same
from user import EVERY_QUESTION, LEGACY_TASKS, MODERN_TASKS, ScriptedUser
from wire import ERAS, LEGACY, MODERN, Client, Exchange, Number, Object, eventually
from workspace import Workspace, allowed_folders


def listen(client: Client, **notifications: object) -> None:
    client.start("subscriptions/listen", {"notifications": notifications})
    client.notification("notifications/subscriptions/acknowledged")


def modern_task(client: Client, tool: str, **arguments: object) -> Object:
    task = {"taskId": client.call(tool, **arguments).result["taskId"]}

    def poll() -> Object | None:
        state = client.request("tasks/get", task).result
        if state["status"] == "input_required":
            answers = client.answer_all(state["inputRequests"], Exchange())
            assert not client.request("tasks/update", task | {"inputResponses": answers}).failed
        if state["status"] in ["working", "input_required"]:
            return None
        return {key: state[key] for key in ["status", "result", "error"] if key in state}

    return eventually(poll)


@pytest.mark.parametrize("era", ERAS)
def test_a_log_message_arrives(era: str, workspace: Workspace) -> None:
    with workspace.gateway("everything", era, capabilities={}) as client:
        if era == LEGACY:
            assert client.request("logging/setLevel", {"level": "debug"}).result == {}
        client.call("toggle-simulated-logging")
        message = client.notification("notifications/message")
        assert message["data"].lower().startswith(message["level"])


@pytest.mark.parametrize("era", ERAS)
def test_a_subscriber_hears_that_a_resource_changed(era: str, workspace: Workspace) -> None:
    uri = "memory://knowledge-graph"
    with workspace.gateway("memory", era) as client:
        if era == LEGACY:
            assert client.request("resources/subscribe", {"uri": uri}).result == {}
        else:
            listen(client, resourceSubscriptions=[uri])
        client.call(
            "create_entities", entities=[{"name": "a", "entityType": "b", "observations": []}]
        )
        assert client.notification("notifications/resources/updated")["uri"] == uri


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("kind", ["tool", "prompt"])
def test_a_modern_server_announces_a_changed_list(
    kind: str, era: str, workspace: Workspace
) -> None:
    with workspace.gateway("modern", era) as client:
        if era == MODERN:
            listen(client, toolsListChanged=True, promptsListChanged=True)
        client.call(f"test_trigger_{kind}_change")
        client.notification(f"notifications/{kind}s/list_changed")


@pytest.mark.parametrize("era", ERAS)
def test_a_server_follows_the_roots_of_the_client(era: str, workspace: Workspace) -> None:
    with workspace.gateway("filesystem", era, roots=[workspace.repository]) as client:
        eventually(lambda: allowed_folders(client) == [workspace.repository])
        if era == LEGACY:
            client.user = ScriptedUser(EVERY_QUESTION, [workspace.project])
            client.send({"method": "notifications/roots/list_changed"})
            eventually(lambda: allowed_folders(client) == [workspace.project])


def test_modern_tasks_end_as_they_do_directly(workspace: Workspace) -> None:
    def run(client: Client) -> dict[str, Object]:
        tools = ["failing_job", "protocol_error_job", "multi_input", "test_tool_with_task"]
        ended = {tool: modern_task(client, tool) for tool in tools}
        return ended | {"slow_compute": modern_task(client, "slow_compute", seconds=0)}

    capabilities = EVERY_QUESTION | MODERN_TASKS
    with (
        workspace.direct("rust", MODERN, capabilities) as direct,
        workspace.gateway("rust", MODERN, capabilities) as gateway,
    ):
        assert_same(run(direct), run(gateway))


def test_fields_apply_to_the_result_of_a_modern_task(workspace: Workspace) -> None:
    with workspace.gateway("rust", MODERN, MODERN_TASKS) as client:
        result = modern_task(client, "slow_compute", seconds=0, fields="seconds")["result"]
        assert result["structuredContent"] == {"seconds": Number("0")}


def test_a_legacy_task_is_listed_and_cancelled(workspace: Workspace) -> None:
    with workspace.gateway("everything", LEGACY) as client:
        call = {"name": "simulate-research-query", "arguments": {"topic": "a"}, "task": {}}
        task_id = client.request("tools/call", call).result["task"]["taskId"]
        assert [task["taskId"] for task in client.request("tasks/list").result["tasks"]] == [
            task_id
        ]
        assert client.request("tasks/cancel", {"taskId": task_id}).result["status"] == "cancelled"
        assert client.request("tasks/get", {"taskId": task_id}).result["status"] == "cancelled"


def test_a_legacy_client_runs_tasks_for_the_server(workspace: Workspace) -> None:
    def run(client: Client) -> dict[str, Object]:
        return {
            "sampling": client.call("trigger-sampling-request-async", prompt="Hello").result,
            "elicitation": client.call("trigger-elicitation-request-async").result,
        }

    capabilities = EVERY_QUESTION | LEGACY_TASKS
    with (
        workspace.direct("everything", LEGACY, capabilities) as direct,
        workspace.gateway("everything", LEGACY, capabilities) as gateway,
    ):
        expected = run(direct)
        assert "Paris" in str(expected["sampling"])
        assert "Ada" in str(expected["elicitation"])
        assert_same(expected, run(gateway))
