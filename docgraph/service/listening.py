"""Taking a port, before anything slow is loaded."""

import socket

from docgraph.errors import ConfigError


def listen(host: str, port: int, options: str) -> socket.socket:
    """`options` are those by which the user can choose another."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise ConfigError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another {options}."
        ) from None
