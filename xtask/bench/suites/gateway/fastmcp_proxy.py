"""FastMCP's proxy on stdio, in front of the servers in the config file given."""

import json
import sys
from pathlib import Path

from fastmcp.server import create_proxy


def main() -> None:
    config = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    create_proxy(config).run(show_banner=False, log_level="ERROR")


if __name__ == "__main__":
    main()
