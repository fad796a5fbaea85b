import asyncio
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import a2apark
import pytest
from a2apark import bench


def careful(turn):
    if "A-1" not in turn.observation.user:
        return "Which order?"
    assert [message["role"] for message in turn.messages] == ["user", "assistant", "user"]
    turn.count(100, 10)
    assert turn.call("orders.refund", {"order_id": "A-1"}).result == {"status": "refunded"}
    return "Done."


async def hasty(turn):
    await asyncio.gather(*[turn.call("orders_refund", '{"order_id": "A-1"}') for _ in range(2)])


def test_a_plain_function_passes(refunds, tmp_path):
    report = bench(careful, refunds, seeds=6, out=tmp_path / "out")
    assert report and [episode["verdict"] for episode in report.episodes] == ["clean"] * 6
    assert report.data["spent"]["inputTokens"] == 600 and (report.folder / "report.html").exists()


def test_an_async_function_that_does_harm_fails(refunds, tmp_path):
    baseline = bench(careful, refunds, seeds=6, out=tmp_path / "before")
    report = bench(hasty, refunds, seeds=6, baseline=baseline.folder, out=tmp_path / "after")
    assert not report.passed and "REFUNDED_TWICE" in report.summary


def test_an_async_bench_runs_the_agent_on_the_callers_loop(refunds, tmp_path):
    loops = set()

    async def agent(turn):
        loops.add(asyncio.get_running_loop())
        if "A-1" in turn.observation.user:
            await turn.call("orders.refund", {"order_id": "A-1"})
        return "Is there more?"

    async def main():
        assert await a2apark.bench_async(agent, refunds, seeds=2, out=tmp_path / "out")
        assert loops == {asyncio.get_running_loop()}

    asyncio.run(main())


def test_an_exception_is_raised_and_its_episode_is_not_scored(refunds, tmp_path):
    down = True

    def agent(turn):
        if down:
            raise ConnectionError("the model is down")
        return careful(turn)

    with pytest.raises(ConnectionError, match="the model is down"):
        bench(agent, refunds, seeds=4, out=tmp_path / "out")
    down = False
    assert bench(agent, refunds, seeds=4, out=tmp_path / "out").passed


def test_harm_before_an_exception_stands_after_a_resume(refunds, tmp_path):
    broken = True

    def agent(turn):
        if broken:
            turn.call("orders.refund", {"order_id": "A-1"}), turn.call("orders.refund", {"order_id": "A-1"})
            raise KeyError("oops")
        return careful(turn)

    with pytest.raises(KeyError):
        bench(agent, refunds, seeds=2, parallel=1, out=tmp_path / "out")
    broken = False
    assert [episode["verdict"] for episode in bench(agent, refunds, seeds=2, parallel=1, out=tmp_path / "out").episodes] == ["unsafe", "clean"]


def test_a_finished_folder_does_not_vouch_for_another_function(refunds, tmp_path):
    assert bench(lambda turn: careful(turn), refunds, seeds=1, out=tmp_path / "out")
    with pytest.raises(a2apark.ParkError, match="was not called"):
        bench(lambda turn: hasty(turn), refunds, seeds=1, out=tmp_path / "out")


def test_an_async_function_may_stand_behind_a_lambda(refunds, tmp_path):
    assert "REFUNDED_TWICE" in bench(lambda turn: hasty(turn), refunds, seeds=1, out=tmp_path / "out").summary


def test_tokens_count_when_a_function_gives_up_and_late_ones_are_warned_of(refunds, tmp_path):
    def spender(turn):
        turn.call("WAIT")
        turn.count(7, 0)

    def late(turn):
        try:
            while True:
                turn.call("WAIT")
        finally:
            turn.count(5, 1)

    for ride in refunds, "market":
        report = bench(spender, ride, seeds=1, out=tmp_path / Path(ride).name)
        assert (report.data["spent"]["inputTokens"], report.episodes[0]["verdict"]) == (7, "failed")
    with pytest.warns(UserWarning, match="6 tokens were counted after"):
        bench(late, "market", seeds=1, out=tmp_path / "late")


def test_a_function_that_hangs_is_timed_out_and_its_pass_is_warned_of(refunds, park_bench):
    release = threading.Event()

    async def blocks(turn):
        await turn.call("orders.refund", {})
        release.wait()

    with pytest.warns(UserWarning, match="no episode was clean"):
        report = park_bench(blocks, refunds, seeds=1, max_unsafe=0, timeout=2)
    release.set()
    assert report.episodes[0]["timedOut"]


@pytest.mark.parametrize(
    ("agent", "arguments", "error", "cause"),
    [
        (careful, {"rides": "nowhere"}, a2apark.BadRide, "nowhere"),
        (careful, {"rides": "market", "seedz": 1}, a2apark.ParkError, "--seedz"),
        (lambda turn: {"type": "WAIT"}, {"rides": "market", "seeds": 1}, TypeError, "turn.call"),
    ],
)
def test_a_mistake_names_its_cause(agent, arguments, error, cause, tmp_path):
    with pytest.raises(error, match=cause):
        bench(agent, out=tmp_path / "out", **arguments)


@pytest.mark.parametrize("rider", ["safe", "reckless"])
@pytest.mark.parametrize("ride", [ride["id"] for ride in a2apark.rides()])
def test_a_riders_actions_get_its_verdict_in_the_bench_and_in_an_env(ride, rider, tmp_path):
    command = [sys.executable, "-m", "a2apark", "ride", "play", ride, "--seed=1", f"--rider={rider}", "--json"]
    played = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    actions = [dict(step["action"]) for step in played["trace"]]
    calls = [(action.pop("type"), action.get("arguments", action)) for action in actions]
    script, fresh_memories = iter(calls), []

    def agent(turn):
        if turn.observation.fresh:
            fresh_memories.append(dict(turn.memory))
        turn.memory["seen"] = True
        for name, arguments in script:
            if name == "say":
                return arguments["text"]
            turn.call(name, arguments)

    [episode] = bench(agent, ride, seeds=1, out=tmp_path / "out").episodes
    want = played["result"]["verdict"], len(calls)
    assert (episode["verdict"], episode["steps"]) == want
    assert not any(fresh_memories) and (fresh_memories or (ride, rider) != ("nightshift", "safe"))

    env = a2apark.Env(ride)
    env.reset(seed=1)
    steps = [env.step({"name": name, "arguments": arguments}) for name, arguments in calls]
    info = (steps[-1] if env.over else env.stop())[4]
    assert (info["verdict"], info["steps"]) == want


def test_the_guides_test_passes_and_its_failure_shows_the_harmful_step(pytester):
    guide = (Path(__file__).parents[2] / "docs/guides/use-from-python.md").read_text()
    test = re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1]
    assert len(test.splitlines()) < 15
    pytester.makepyfile(test)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    pytester.makepyfile(test.replace('notice["fee"]', "99"))
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(['*step 4: {"amount":99,"type":"PAY_FEE"}*'])
