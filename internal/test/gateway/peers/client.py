"""Drives the official Python client by lines of JSON; see peer_test.go for their form."""

import asyncio
import contextlib
import json
import sys

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

options = json.loads(sys.argv[1])
answers = asyncio.Queue()


def emit(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


async def ask(_context, params):
    emit("asked", message=params.message)
    action = await answers.get()
    return types.ElicitResult(action=action, content={} if action == "accept" else None)


async def on_message(message):
    if isinstance(message, types.ToolListChangedNotification):
        emit("changed")


async def on_progress(progress, total, message):
    emit("progress", progress=progress, total=total, message=message)


def transport():
    if "url" in options:
        http = httpx2.AsyncClient(headers={"Authorization": "Bearer " + options["token"]}, timeout=300, trust_env=False)
        return streamable_http_client(options["url"], http_client=http, max_sse_event_size=16 << 20)
    program, *arguments = options["command"]
    return StdioServerParameters(command=program, args=arguments, env=options.get("env"))


async def perform(client, request):
    try:
        if request["do"] == "list":
            result = await client.list_tools(cursor=request.get("cursor"))
        else:
            progress = on_progress if request.get("progress") else None
            result = await client.call_tool(request["tool"], request.get("arguments"), progress_callback=progress)
        emit("reply", result=result.model_dump(mode="json", by_alias=True, exclude_unset=True))
    except (Exception, asyncio.CancelledError) as error:
        emit("reply", error=repr(error))


async def obey(client):
    running = None  # the latest call
    while line := await asyncio.to_thread(sys.stdin.readline):
        request = json.loads(line)
        if request["do"] == "answer":
            answers.put_nowait(request["action"])
        elif request["do"] == "cancel":
            running.cancel()
        else:
            running = asyncio.create_task(perform(client, request))


async def main():
    client = Client(
        transport(),
        mode="auto" if options["sessionless"] else "legacy",
        elicitation_callback=ask if options["asks"] else None,
        message_handler=on_message,
    )
    async with client, contextlib.AsyncExitStack() as subscriptions:
        if options["sessionless"]:  # which fails if the server has led it to an older protocol
            await subscriptions.enter_async_context(client.listen(tools_list_changed=True))
        emit("ready")
        await obey(client)


asyncio.run(main())
