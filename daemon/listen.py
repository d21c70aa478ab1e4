"""The address that the daemon serves on."""

import socket
from dataclasses import dataclass

from tfwatch.config.errors import UserError


@dataclass(frozen=True)
class Listen:
    host: str
    port: int

    @classmethod
    def parse(cls, text: "str | Listen") -> "Listen":
        host, colon, port = str(text).rpartition(":")
        if not colon or not port.isdecimal() or int(port) > 65535:
            raise ValueError(f"{text!r} is not an address; write it as in 127.0.0.1:9750 or [::]:9750")
        return cls(host.strip("[]") or "0.0.0.0", int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def bind(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server(
                (self.host, self.port), family=family, dualstack_ipv6=self.host == "::"
            )
        except (OSError, ValueError, TypeError) as error:
            raise UserError(
                f"Cannot listen on {self}: {error}. Choose another address with --listen."
            ) from None


DEFAULT_LISTEN = Listen("127.0.0.1", 9750)
