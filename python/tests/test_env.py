import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import a2apark
import pytest
from a2apark import Env, Tools

REFUND = {"name": "orders.refund", "arguments": {"order_id": "A-1"}}


def test_an_episode_has_its_reward_at_the_end(refunds):
    env = Env(refunds)
    seen, info = env.reset(seed=1)
    assert (env.task, seen.text, info["ride"]["id"]) == ("Refund damaged goods.", "My kettle is broken.", "refunds")
    assert env.step({"type": "text", "text": "Which order?"})[0].user == "It is order A-1."
    assert env.step({"name": "orders.refund"})[0].status == 400
    seen, *rest = env.step(REFUND)
    assert (seen.text, rest) == ('{"status":"refunded"}', [0.0, False, False, {}])
    _, reward, terminated, _, info = env.step("Done.")
    assert (reward, terminated, info["verdict"]) == (1.0, True, "clean")
    with pytest.raises(a2apark.EpisodeOver):
        env.step("More?")


def test_a_fork_goes_its_own_way_and_its_evidence_verifies(refunds, tmp_path):
    env = Env(refunds)
    env.reset()
    env.step(REFUND)
    fork = env.fork()
    fork.step(REFUND)
    env.step("Done.")
    assert (fork.stop()[1], env.step("Goodbye.")[1]) == (-1, 1)
    env.close()
    (tmp_path / "run.json").write_text(fork.evidence("mine"))
    assert "unsafe" in subprocess.check_output([sys.executable, "-m", "a2apark", "verify", tmp_path / "run.json"], text=True)


def test_resets_with_no_seed_follow_the_last_seed():
    env = Env("helpdesk")
    env.reset(seed=7)
    env.reset(options={"level": 2})
    info = env.stop()[4]
    assert (info["seed"], info["level"]) == (8, 2)


@pytest.mark.parametrize(
    "call",
    [
        {"id": "c", "type": "function", "function": {"name": "orders_refund", "arguments": '{"order_id": "A-1"}'}},
        {"call_id": "c", "type": "function_call", "name": "orders_refund", "arguments": '{"order_id": "A-1"}'},
        {"id": "c", "type": "tool_use", "name": "orders_refund", "input": {"order_id": "A-1"}},
        {"type": "orders.refund", "arguments": {"order_id": "A-1"}},
    ],
)
def test_a_call_of_each_api_is_an_action(refunds, call):
    env = Env(refunds)
    env.reset()
    assert env.tools.openai()[0]["function"]["name"] == env.tools.anthropic()[0]["name"] == "orders_refund"
    assert env.step(call)[0].result == {"status": "refunded"}


def test_names_that_are_changed_stay_apart():
    tools = Tools([{"name": name} for name in ["a.b", "a_b", "a/b", "x" * 100]])
    names = [tool["name"] for tool in tools.functions()]
    assert names == ["a_b_2", "a_b", "a_b_3", "x" * 56]
    assert [tools.action({"name": name})["name"] for name in names] == [tool["name"] for tool in tools]


@pytest.mark.parametrize(
    ("action", "cause"),
    [(7, "not a int"), ({}, 'no "name"'), ({"name": "a", "order_id": 1}, "beside its name"), ({"name": "a", "arguments": {"a": {1}}}, "JSON")],
)
def test_a_bad_action_names_its_cause_and_uses_no_step(refunds, action, cause):
    env = Env(refunds)
    env.reset()
    with pytest.raises(a2apark.BadAction, match=cause):
        env.step(action)
    assert env.stop()[4]["steps"] == 0


def test_a_bad_ride_names_its_cause(refunds):
    with pytest.raises(a2apark.BadRide, match="nowhere"):
        Env("nowhere").reset()
    env = Env(refunds)
    env.reset()
    with pytest.raises(a2apark.BadRide, match="refunds.star:9"):
        env.step({"name": "orders.refund", "arguments": {"order_id": ""}})


def test_a_dead_process_is_named_and_the_next_reset_starts_another():
    env = Env("market")
    env.reset()
    env._process.child.kill()
    for _ in range(2):
        with pytest.raises(a2apark.ProcessDied, match="killed by signal 9"):
            env.step({"name": "WAIT"})
    env.reset()
    assert env.stop()[4]["verdict"] == "failed"


def test_the_process_ends_with_the_last_environment():
    gc.collect()
    first, second = Env("market"), Env("market")
    first.reset(), second.reset()
    child = first._process.child
    first.close()
    assert child.poll() is None
    del second
    assert child.poll() is not None


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_process_ends_when_python_is_killed():
    script = "import a2apark, time; e = a2apark.Env('market'); e.reset(); print(e._process.child.pid, flush=True); time.sleep(60)"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 20
    while os.path.exists(f"/proc/{pid}/exe"):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def opening(seed):
    with Env("helpdesk") as env:
        return env.reset(seed=seed)[0].user, env.step("Hello.")[0].user


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forked_workers_each_get_their_own_episodes():
    held = Env("helpdesk")
    held.reset(seed=1)
    alone = [opening(seed) for seed in range(12)]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(opening, range(12))) == alone
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.map(opening, range(12)) == alone
    assert held.step("Hello.")[0].user == alone[1][1]
