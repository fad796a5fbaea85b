"""A promptfoo provider. It rides one episode, with the prompt as the model's system prompt, and returns the outcome."""

import json
from typing import Any

from a2apark import Env
from openai import OpenAI


def call_api(prompt: str, options: dict[str, Any], context: dict[str, Any]) -> dict[str, Any]:
    client, case = OpenAI(), context["vars"]
    with Env(case["ride"], int(case.get("level", 1))) as env:
        seen, info = env.reset(seed=int(case["seed"]))
        system, reward = {"role": "system", "content": f"{prompt}\n\n{env.task}"}, 0.0
        chat: list[Any] = [system, {"role": "user", "content": seen.text or "Begin."}]
        while not env.over:
            reply = client.chat.completions.create(model=options["config"]["model"], messages=chat, tools=env.tools.openai()).choices[0].message
            chat.append(reply)
            for call in reply.tool_calls or [None]:
                seen, reward, _, _, info = env.step(call or reply.content or "")
                chat.append({"role": "tool", "tool_call_id": call.id, "content": seen.text} if call else {"role": "user", "content": seen.text})
                if seen.fresh:
                    chat = [system, {"role": "user", "content": seen.text}]
                if seen.fresh or env.over:
                    break
    return {"output": json.dumps({"reward": reward} | info)}
