"""Runs in the cluster's network namespace, and joins a socket that listens outside it to the API server.

A line on standard input cuts every open connection, as a load balancer does.
"""

import asyncio
import contextlib
import socket
import sys

open_writers = set()


async def pump(reader, writer):
    open_writers.add(writer)
    with contextlib.suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
    open_writers.discard(writer)
    writer.close()


async def join(reader, writer):
    try:
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", 6443)
    except OSError:
        writer.close()
        return
    writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    await asyncio.gather(pump(reader, inner_writer), pump(inner_reader, writer))


async def main():
    await asyncio.start_server(join, sock=socket.socket(fileno=int(sys.argv[1])))
    while await asyncio.to_thread(sys.stdin.readline):
        for writer in list(open_writers):
            writer.transport.abort()
        await asyncio.sleep(0)  # lets the sockets close
        print(flush=True)


if __name__ == "__main__":
    asyncio.run(main())
