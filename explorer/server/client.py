"""The client with which Voilà runs a notebook's cells."""

from typing import Any

import zmq
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.channels import AsyncZMQSocketChannel
from traitlets import Type


class _ShellChannel(AsyncZMQSocketChannel):
    """Hears a cell's reply even if it arrives while something is being sent.

    What a cell shows in an Output widget is sent back to the kernel on this channel. A send uses up
    ZeroMQ's one signal that a message has come, and the page would wait for ever (jupyter/nbclient#312).
    ZeroMQ's remedy is to ask for the socket's events after each send.
    """

    def send(self, msg: dict[str, Any]) -> None:
        super().send(msg)
        assert self.socket
        self.socket.get(zmq.EVENTS)


class Client(AsyncKernelClient):
    shell_channel_class = Type(_ShellChannel)
