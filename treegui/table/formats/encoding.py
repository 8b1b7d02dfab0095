"""Bytes become UTF-8."""

import codecs
import re

import numpy as np
import pyarrow as pa
import rs_chardet

from treegui.base.errors import TreeguiError

# Those that the import dialog offers, by Python's own name for each. Any other can be detected or given.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (CP932)",
    "euc_jp": "Japanese (EUC-JP)",
    "cp949": "Korean (CP949)",
}
# The detector answers in the web's names, some of which Python lacks or takes for a smaller set of letters.
_PYTHON_NAMES = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "GBK": "gb18030", "Big5": "cp950", "windows-874": "cp874"}
OTHER_ENCODING = "Choose another under Import, or with --encoding (encoding= in Python)."
_SAMPLE_BYTES = 1 << 20  # The detector takes 0.06 s for these.
_HEAD_BYTES = 4096
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")
# The detector knows only letters, and takes £5 for the Polish Ł5.
_WESTERN_SIGNS = bytes(range(128)) + "£¥€°µ²–‘’“”\xa0".encode("cp1252")


def detect_encoding(data: memoryview) -> str:
    if unicode := _unicode_form(data):
        return unicode
    if len(_CONTROL.findall(head := data[:_HEAD_BYTES])) > len(head) / 20:
        raise TreeguiError("This is not a table: the file holds neither text nor a workbook.")
    if not (sample := _sample(data)).translate(None, _WESTERN_SIGNS):
        return "cp1252"
    name = rs_chardet.detect_rs_enc_name(sample)
    return codecs.lookup(_PYTHON_NAMES.get(name, name)).name


def _unicode_form(data: memoryview) -> str | None:
    """Unicode shows itself: by its mark, by the zero that UTF-16 has beside each digit and comma, or by being valid."""
    head = data[:_HEAD_BYTES].tobytes()
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8" if _is_utf8(data) else None


def _sample(data: memoryview) -> bytes:
    """Around the first byte beyond ASCII, and up to the end of a line, since half a letter would rule its code out."""
    first = next(_BEYOND_ASCII.finditer(data)).start()
    sample = data[max(first - _HEAD_BYTES, 0) : first + _SAMPLE_BYTES].tobytes()
    is_cut = first + _SAMPLE_BYTES < len(data)
    return (is_cut and sample[: max(sample.rfind(b"\n"), sample.rfind(b"\r"), 0)]) or sample


def guess_note(encoding: str) -> str | None:
    """Unicode shows itself. Any other encoding is a guess."""
    if encoding.startswith("utf"):
        return None
    return (
        f"The encoding was guessed to be {ENCODINGS.get(encoding, encoding)}. If letters look wrong, choose another "
        "under Import, or with --encoding (encoding= in Python)."
    )


def as_utf8(data: memoryview, encoding: str) -> memoryview:
    try:
        if not (codecs.lookup(encoding).name == "utf-8" and _is_utf8(data)):
            data = memoryview(str(data, encoding).encode())
    except LookupError:
        raise TreeguiError(f"There is no encoding named {encoding!r}.") from None
    except ValueError:
        raise TreeguiError(f"The file is not in the encoding {encoding}. {OTHER_ENCODING}") from None
    return data[len(codecs.BOM_UTF8) :] if bytes(data[:3]) == codecs.BOM_UTF8 else data


def _is_utf8(data: memoryview) -> bool:
    """Unlike decoding, this makes no copy."""
    ends = pa.py_buffer(np.array([0, len(data)], np.int64))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
