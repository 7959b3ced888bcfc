"""Reading TFRecord files with protobuf's own parser and Google's CRC-32C, without TensorFlow."""

import struct

import google_crc32c
from google.protobuf import descriptor_pb2, message_factory, text_format

_LISTS = "".join(
    f'message_type {{ name: "{name}" '
    f'field {{ name: "value" number: 1 label: LABEL_REPEATED type: {kind} }} }}'
    for name, kind in (("FloatList", "TYPE_FLOAT"), ("Int64List", "TYPE_INT64"))
)
_MESSAGES = """
message_type { name: "Feature" oneof_decl { name: "kind" }
  field { name: "float_list" number: 2 type_name: "FloatList" oneof_index: 0 }
  field { name: "int64_list" number: 3 type_name: "Int64List" oneof_index: 0 } }
message_type { name: "Entry"
  field { name: "key" number: 1 type: TYPE_STRING }
  field { name: "value" number: 2 type_name: "Feature" } }
message_type { name: "Features"
  field { name: "feature" number: 1 label: LABEL_REPEATED type_name: "Entry" } }
message_type { name: "Example" field { name: "features" number: 1 type_name: "Features" } }
"""
_FILE = text_format.Parse(
    f'name: "example.proto" syntax: "proto3" {_LISTS} {_MESSAGES}',
    descriptor_pb2.FileDescriptorProto(),
)
Example = message_factory.GetMessages([_FILE])["Example"]


def _checksum(content):
    crc = google_crc32c.value(content)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def frame(payload):
    length = struct.pack("<Q", len(payload))
    return length + _checksum(length) + payload + _checksum(payload)


def read_examples(content):
    examples, at = [], 0
    while at < len(content):
        (size,) = struct.unpack_from("<Q", content, at)
        payload = content[at + 12 : at + 12 + size]
        assert content[at : at + 16 + size] == frame(payload)
        entries = Example.FromString(payload).features.feature
        examples.append(
            {
                each.key: list(getattr(each.value, each.value.WhichOneof("kind")).value)
                for each in entries
            }
        )
        at += 16 + size
    return examples
