# RUN: %python %s
"""The binary formats are told apart by content, and other files get advice."""

import gzip
import io
import zipfile

import numpy as np

from files import enter_scratch_folder, refused, run, same, write

enter_scratch_folder()


def field(number, *parts):
    """A protobuf field that holds a string or a message."""
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    size = [len(body)] if len(body) < 128 else [len(body) % 128 + 128, len(body) // 128]
    return bytes([number * 8 + 2, *size]) + body


def graph(op):
    is_float = field(5, field(1, "dtype"), field(2, b"\x30\x01"))
    x = field(1, field(1, "x"), field(2, "Placeholder"), is_float)
    return x + field(1, field(1, "y"), field(2, op), field(3, "x"), field(15, "unknown"))


def meta_graph(op, *tags):
    def tensor(number, key, name):
        return field(number, field(1, key), field(2, field(1, name)))

    signature = field(2, tensor(1, "source", "x:0"), tensor(2, "result", "y:0"))
    info = field(1, *(field(4, tag) for tag in tags))
    return info + field(2, graph(op)) + field(5, field(1, "serving_default"), signature)


X = np.float32([1, -2])
same(run(write("model.pbtxt", graph("Neg")), x=X)["y"], -X)
same(run(write("meta", meta_graph("Neg", "serve")), source=X)["result"], -X)

graphs = [("Abs", "train"), ("Square", "serve", "gpu"), ("Neg", "serve")]
write("folder/saved_model.pb", b"\x08\x01" + b"".join(field(2, meta_graph(*g)) for g in graphs))
for path in ("folder", "folder/", "folder/saved_model.pb"):
    same(run(path, source=X)["result"], -X)


def archive(member):
    with zipfile.ZipFile(contents := io.BytesIO(), "w") as file:
        file.writestr(member, "")
    return contents.getvalue()


for contents, advice in (
    (graph("Neg")[:-3], "cut short"),
    (b"", "is empty"),
    (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    (b"\n<!DOCTYPE html>", "web page"),
    (b"\x89HDF\r\n\x1a\n\0\0", "model.export("),
    (archive("model.weights.h5"), ".keras"),
    (archive("saved_model.pb"), "unpack"),
    (gzip.compress(graph("Neg")), "unpack"),
    (b"\x1c\0\0\0ORTM\0\0", "the .onnx file"),
    (b'{"format": "layers-model", "modelTopology": {"model_config": {}}}', "tfjs_graph_model"),
):
    refused(write("model.pb", contents), "model.pb: error: ", advice)
refused("absent.pb", "absent.pb: error: ", "No such file")
refused(write("other/readme", "").split("/")[0], "holds no saved_model.pb")
