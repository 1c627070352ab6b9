"""Calls the reference functions of `shadergen test`, which holds this text and starts it.

Standard input is a two-way channel. A request is a header and then a .npy file for each input. The
reply is a fault, or an empty message and then a .npy file for each output.
"""

import importlib.util
import inspect
import io
import math
import os
import struct
import sys
import traceback
from functools import cache
from types import ModuleType
from typing import Any

READER = os.fdopen(os.dup(0), "rb")
WRITER = os.fdopen(os.dup(0), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


class Fault(Exception):
    """One that needs no traceback."""


def receive() -> bytes:
    length = READER.read(8)
    if not length:
        sys.exit()
    return READER.read(struct.unpack("<Q", length)[0])


def send(messages: list[bytes]) -> None:
    sys.stdout.flush()
    for message in messages:
        WRITER.write(struct.pack("<Q", len(message)) + message)
    WRITER.flush()


@cache
def module_at(path: str) -> ModuleType:
    name = os.path.splitext(os.path.basename(path))[0]
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None or not os.path.isfile(path):
        raise Fault(f"there is no Python file {path}")
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def call(path: str, name: str, values: dict[str, Any]) -> Any:
    function = getattr(module_at(path), name, None)
    if not callable(function):
        raise Fault(f"{path} has no function '{name}'")
    parameters = inspect.signature(function).parameters.values()
    if any(one.kind is one.VAR_KEYWORD for one in parameters):
        return function(**values)
    for one in parameters:
        if one.name not in values and one.default is one.empty:
            raise Fault(f"{name} takes '{one.name}', which is no input and no name of the test; "
                        f"there are {', '.join(values)}")
    return function(**{one.name: values[one.name] for one in parameters if one.name in values})


def answer(request: dict[str, Any], files: list[bytes]) -> list[bytes]:
    import numpy
    name, outputs, values = request["function"], request["outputs"], request["values"]
    values.update(zip(request["inputs"], (numpy.load(io.BytesIO(file)) for file in files)))
    result = call(request["file"], name, values)
    if not isinstance(result, dict):
        if len(outputs) != 1 or result is None:
            raise Fault(f"{name} should return a dict with {', '.join(outputs)}")
        result = {outputs[0]: result}
    replies = []
    for output in outputs:
        if output not in result:
            raise Fault(f"{name} returned no '{output}'; it gave {', '.join(map(str, result))}")
        array = numpy.asarray(result[output])
        if array.dtype.kind not in "biuf":
            raise Fault(f"{name} returned '{output}' as {array.dtype}, and not as real numbers")
        saved = io.BytesIO()
        numpy.save(saved, array)
        replies.append(saved.getvalue())
    return replies


def describe(error: BaseException, path: str) -> bytes:
    """The line in the reference's file, or 0, and then the message."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__)
             if os.path.abspath(frame.filename) == os.path.abspath(path)]
    if isinstance(error, SyntaxError) and not lines:
        lines = [error.lineno]
    text = str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}"
    return f"{lines[-1] if lines else 0} {text}".encode(errors="replace")


while True:
    # The header is shadergen's own repr of plain values, in which only these two are names.
    header = eval(receive(), {"__builtins__": {"set": set}, "inf": math.inf, "nan": math.nan})
    arrays = [receive() for _ in header["inputs"]]
    try:
        send([b"", *answer(header, arrays)])
    except (Exception, SystemExit) as raised:
        send([describe(raised, header["file"])])
