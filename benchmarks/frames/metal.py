"""Finds valid GLSL that Blender's Metal back end would refuse. It compiles the text as C++, behind macros."""

import re

import glsl

_RESERVED = (
    "alignas alignof and auto bitand bitor catch char compl constexpr decltype delete explicit export friend mutable "
    "new not nullptr operator or private protected register signed throw try typeid typename virtual xor "
    "constant device fragment kernel thread threadgroup vertex metal uchar ushort ulong size_t "
    r"(?:packed_)?(?:half|float|u?int|u?short|u?char|bool)[234](?:x[234])? depth2D select st"
)
_HAZARDS = {
    "a word that C++, Metal or Blender's macros have taken": rf"(?<!\.)\b(?:{'|'.join(_RESERVED.split())})\b",
    "an array constructor": r"\b(?:float|u?int|bool|[iub]?vec\d|mat\d|[A-Z]\w*)\s*\[\w*\]\s*\(",
    "a function that Metal lacks": r"\b(?:not|outerProduct|matrixCompMult|roundEven|faceforward|(?:un)?packHalf2x16)\(",
    "an operator that C++ lacks": r"\^\^|\.length\(\)",
    "a prototype, in what becomes the body of a class": r"(?m)^(?:void|float|u?int|bool|\w?vec\d) \w+\([^()]*\);",
}


def _swizzled_outputs(text: str) -> list[str]:
    """An `out` parameter becomes a reference, which cannot be to a part of a vector."""
    found = []
    for name, parameters in re.findall(r"(\w+)\(([^()]*\b(?:in)?out\b[^()]*)\)", text):
        count = len(re.findall(r"\b(?:in)?out\b", parameters))  # they come last
        for call in re.findall(rf"\b{name}\([^;{{]*\);", text):
            found += [call for each in call.split(",")[-count:] if re.search(r"\.[xyzwrgba]{1,4}\b", each)]
    return found


def hazards(info: glsl.CreateInfo) -> list[str]:
    text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", "\n".join(info.stages().values()))
    found = {f"{each}: {what}" for what, pattern in _HAZARDS.items() for each in re.findall(pattern, text)}
    return sorted(found | {f"{each}: a swizzle as an output" for each in _swizzled_outputs(text)})
