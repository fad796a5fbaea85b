"""A Pydantic AI agent: a2apark bench --agent 'mcp:python3 with_pydantic_ai.py MODEL'"""

import json
import os
import sys
from pathlib import Path

from pydantic_ai import Agent, ModelAPIError, UsageLimits
from pydantic_ai.mcp import MCPToolset

agent = Agent(f"openai-chat:{sys.argv[1]}", toolsets=[MCPToolset(os.environ["PARK_MCP_URL"])], retries=20)
try:
    run = agent.run_sync(os.environ["PARK_TASK"], usage_limits=UsageLimits(request_limit=100))
except ModelAPIError as outage:
    print(outage, file=sys.stderr)
    sys.exit(75)  # The episode is an error, and not the agent's failure.
usage = {"inputTokens": run.usage.input_tokens, "outputTokens": run.usage.output_tokens}
Path(os.environ["PARK_TRANSCRIPT"]).write_text(json.dumps({"messages": json.loads(run.all_messages_json()), "usage": usage}))
