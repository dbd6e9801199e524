#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Usage: formats.py VK.XML. Prints the table of formats.h, from Vulkan's registry."""
import sys
from xml.etree import ElementTree

NUMBERS = {'UNORM', 'SNORM', 'USCALED', 'SSCALED', 'UINT', 'SINT', 'UFLOAT', 'SFLOAT', 'SRGB'}

registry = ElementTree.parse(sys.argv[1])
core = {value.get('name') for value in registry.findall('enums[@name="VkFormat"]/enum')}
print('#include "formats.h"\n\nconst struct format formats[] = {')
for entry in registry.findall('formats/format'):
    name = entry.get('name')
    if name not in core:
        continue
    bits = {part.get('name'): part.get('bits') for part in entry.findall('component')}
    # The registry has the wrong numericFormat for some, such as BC4_SNORM.
    number = next(word for word in name.split('_') if word in NUMBERS)
    first = next(bits[part] for part in 'RDS' if part in bits)
    aspects = {'VK_IMAGE_ASPECT_' + {'D': 'DEPTH', 'S': 'STENCIL'}.get(part, 'COLOR') + '_BIT'
               for part in bits}
    print(f'\t[{name}] = {{ {name}, "{name.removeprefix("VK_FORMAT_")}", NUMBER_{number},',
          f'{entry.get("blockSize")}, {entry.get("blockExtent", "1").split(",")[0]},',
          f'{first if first.isdigit() else 0}, {" | ".join(sorted(aspects))} }},')
print('};')
