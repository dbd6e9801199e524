#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Usage: tables.py VK.XML EXTENSIONS.TXT OUTPUT.C

Writes the tables that tables.h declares, from the Vulkan registry.
"""
import re
import sys
from pathlib import Path
from typing import Iterator
from xml.etree.ElementTree import Element, parse

LEVELS = {'VkInstance': 'INSTANCE', 'VkPhysicalDevice': 'PHYSICAL_DEVICE', 'VkDevice': 'DEVICE',
          'VkQueue': 'DEVICE', 'VkCommandBuffer': 'DEVICE'}
KINDS = {'UNORM': 'UNORM', 'SRGB': 'UNORM', 'SNORM': 'SNORM', 'UINT': 'UNSIGNED',
         'USCALED': 'UNSIGNED', 'SINT': 'SIGNED', 'SSCALED': 'SIGNED', 'UFLOAT': 'FLOAT',
         'SFLOAT': 'FLOAT'}
# The keys of TYCHO_LAYOUTS, for texels that are not compressed.
LAYOUTS = {'8', '8_8', '8_8_8_8', '16', '16_16', '16_16_16_16', '32', '32_32', '32_32_32_32',
           '5_6_5', '5_5_5_1', '4_4_4_4', '10_10_10_2', '11_11_10', '9_9_9_E5'}


def for_vulkan(parent: Element, path: str) -> list[Element]:
    """Later registries describe Vulkan SC too."""
    return [each for each in parent.findall(path)
            if 'vulkan' in each.get('api', 'vulkan').split(',')]


def names(parent: Element, path: str) -> list[str]:
    return [each.attrib['name'] for each in parent.findall(path)]


def command_levels(registry: Element) -> dict[str, str]:
    commands = for_vulkan(registry, 'commands/command')
    levels = {each.findtext('proto/name', ''): LEVELS.get(each.findtext('param/type', ''), 'GLOBAL')
              for each in commands}
    return levels | {each.attrib['name']: levels[each.attrib['alias']]
                     for each in commands if 'alias' in each.attrib}


def entry_points(registry: Element, extensions: list[Element]) -> Iterator[str]:
    owners = dict.fromkeys(names(registry, 'feature[@name="VK_VERSION_1_0"]/require/command'), -1)
    ours = {extension.attrib['name'] for extension in extensions}
    for index, extension in enumerate(extensions):
        for part in for_vulkan(extension, 'require'):
            condition = part.get('depends') or part.get('feature') or part.get('extension')
            if not condition or condition in ours:
                owners |= dict.fromkeys(names(part, 'command'), index)
    levels = command_levels(registry)
    for name in sorted(owners):
        yield f'"{name}", (PFN_vkVoidFunction){name}, LEVEL_{levels[name]}, {owners[name]}'


def extension_row(extension: Element) -> str:
    version = next(name for name in names(extension, 'require/enum') if 'SPEC_VERSION' in name)
    is_of_device = int(extension.get('type') == 'device')
    return f'{{ "{extension.attrib["name"]}", {version} }}, {is_of_device}'


def hardware_format(layout: str, numeric: str) -> str:
    code = f'TYCHO_FORMAT(TYCHO_LAYOUT_{layout}, TYCHO_CHANNEL_{KINDS[numeric]})'
    return code + (' | TYCHO_FORMAT_SRGB' if numeric == 'SRGB' else '')


def depth_fields(name: str) -> Iterator[str]:
    if depth := re.search(r'D(\d+)_([A-Z]+)', name):
        yield f'.planes[PLANE_MAIN] = {hardware_format(depth[1], depth[2])}, .has_depth = true'
    if 'S8_UINT' in name:
        yield f'.planes[PLANE_STENCIL] = {hardware_format("8", "UINT")}'


def color_fields(letters: str, numeric: str, is_packed: bool) -> Iterator[str]:
    # A packed format names its channels from the most significant bit.
    channels = re.findall(r'([RGBAE])(\d+)', letters)[::-1 if is_packed else 1]
    order = ''.join(letter for letter, _ in channels if letter != 'E')
    layout = '_'.join('E5' if letter == 'E' else bits for letter, bits in channels)
    is_bgr = 'BGR' in order
    if layout in LAYOUTS and 'SCALED' not in numeric:
        flags = ' | TYCHO_FORMAT_BGR' * is_bgr + ' | TYCHO_FORMAT_ALPHA_FIRST' * (order[0] == 'A')
        yield f'.planes[PLANE_MAIN] = {hardware_format(layout, numeric)}{flags}'
    if numeric != 'SRGB' and (layout == '10_10_10_2' or
                              all(bits in ('8', '16', '32') for _, bits in channels)):
        yield (f'.attribute = {{ {{ {layout.replace("_", ", ")} }}, TYCHO_CHANNEL_{KINDS[numeric]},'
               f' {int("SCALED" in numeric)}, {int(is_bgr)} }}')


def format_fields(name: str) -> Iterator[str]:
    if color := re.fullmatch(r'((?:[RGBAE]\d+)+)_([A-Z]+)(_PACK\d+)?', name):
        yield from color_fields(color[1], color[2], bool(color[3]))
    elif block := re.fullmatch(r'(BC\w+)_([A-Z]+)_BLOCK', name):
        sign = {'UFLOAT': '_UNSIGNED', 'SFLOAT': '_SIGNED'}.get(block[2], '')
        yield f'.planes[PLANE_MAIN] = {hardware_format(block[1] + sign, block[2])}'
    else:
        yield from depth_fields(name)


def formats(registry: Element) -> Iterator[str]:
    """Those of Vulkan 1.0, by their numbers."""
    for name in names(registry, 'enums[@name="VkFormat"]/enum'):
        yield ', '.join(format_fields(name.removeprefix('VK_FORMAT_'))) or '.has_depth = false'


def table(kind: str, rows: list[str]) -> str:
    body = ''.join(f'\t{{ {row} }},\n' for row in rows)
    return (f'\nconst struct {kind} {kind}s[] = {{\n{body}}};\n'
            f'const size_t {kind}_count = {len(rows)};\n')


def main(registry_path: str, list_path: str, output_path: str) -> None:
    registry = parse(registry_path).getroot()
    known = {each.get('name'): each for each in registry.findall('extensions/extension')}
    extensions = [known[name] for name in re.findall(r'^VK_\w+', Path(list_path).read_text(), re.M)]
    Path(output_path).write_text(
        ''.join(f'#define VK_USE_PLATFORM_{name}_KHR\n' for name in ('WAYLAND', 'XCB', 'XLIB'))
        + '#include "runtime/vulkan/tables.h"\n'
        + f'\n_Static_assert({len(extensions)} <= MAX_EXTENSIONS, "a bit for each");\n'
        + table('extension', [extension_row(each) for each in extensions])
        + table('entry_point', list(entry_points(registry, extensions)))
        + table('format', list(formats(registry))))


if __name__ == '__main__':
    main(*sys.argv[1:])
