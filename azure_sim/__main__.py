"""`python -m azure_sim`: runs the simulator until SIGINT or SIGTERM."""

import argparse
import asyncio
import signal
from pathlib import Path

from azure_sim.server import Options, serving


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m azure_sim", description="Simulates Azure.")
    parser.add_argument("--dir", type=Path, required=True, help="where the state is kept")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--cert", type=Path, required=True, help="the server's certificate")
    parser.add_argument("--key", type=Path, required=True, help="its private key")
    parser.add_argument("--ca", type=Path, required=True, help="its CA, for kubeconfigs")
    parser.add_argument("--speed", type=float, default=1, help="divides Azure's durations")
    parser.add_argument("--operator-token-file", type=Path, required=True)
    parser.add_argument("--public-url", default="", help="where kubeconfigs point")
    args = parser.parse_args()
    if not args.speed > 0:
        parser.error("--speed must be above 0")
    for path in (args.cert, args.key, args.ca, args.operator_token_file):
        if not path.is_file():
            parser.error(f"{path} is not a file")
    if not (operator_token := args.operator_token_file.read_text().strip()):
        parser.error(f"{args.operator_token_file} is empty; write a token to it")
    options = Options(
        directory=args.dir,
        cert=args.cert,
        key=args.key,
        ca=args.ca,
        operator_token=operator_token,
        host=args.host,
        port=args.port,
        speed=args.speed,
        public_url=args.public_url,
    )
    try:
        asyncio.run(_run(options))
    except OSError as error:
        parser.exit(1, f"The simulator cannot start: {error}\n")


async def _run(options: Options) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with serving(options) as port:
        print(f"Simulating Azure at https://{options.host}:{port}", flush=True)
        await stop.wait()


if __name__ == "__main__":
    main()
