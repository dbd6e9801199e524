#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Runs a sample of piglit's GLSL 1.10, 1.20 and ES 1.00 tests on Zink on Tycho.

All of those tests are shuffled by GLSL_SEED, and the sample is the first 1,000 that pass
on Zink on lavapipe. TESTS picks those of the sample whose name has one of its words, and
then each must pass. The output of each that fails is left in failures/.

With the argument "sample", this only prints the sample. With "guest", it runs the tests
of sample.json and writes results.json.
"""
import ast
import gzip
import hashlib
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

PIGLIT = Path('/usr/lib/x86_64-linux-gnu/piglit')
LAVAPIPE = Path('/usr/share/vulkan/icd.d/lvp_icd.x86_64.json')
GROUPS = ('spec@glsl-1.10@', 'spec@glsl-1.20@', 'spec@glsl-es-1.00@')
SAMPLE_SIZE = 1000
REQUIRED_PERCENT = 98
TESTS_PER_PROCESS = 50
# Host time for a process: this much, and a fifth as much for each of its tests.
LIMIT_S = 150

HEADLESS = {'PIGLIT_PLATFORM': 'surfaceless_egl', 'MESA_SHADER_CACHE_DISABLE': 'true'}
ON_LAVAPIPE = {
    'VK_ICD_FILENAMES': str(LAVAPIPE),
    'LIBGL_ALWAYS_SOFTWARE': '1',
    'MESA_LOADER_DRIVER_OVERRIDE': 'zink',
    'GALLIUM_DRIVER': 'zink',
}


def all_tests():
    """Maps each test's name to its command."""
    tests = {}
    for profile in 'shader', 'glslparser':
        with gzip.open(PIGLIT / f'tests/{profile}.xml.gz') as file:
            for test in ElementTree.parse(file).iter('Test'):
                if test.get('name').startswith(GROUPS):
                    command = test.find('option[@name="command"]').get('value')
                    tests[test.get('name')] = ast.literal_eval(command)
    return tests


def start(program, arguments, extra, count=1):
    # With the same addresses in each process, QEMU translates Mesa's code only once.
    return subprocess.Popen(
        ['setarch', '-R', 'timeout', '-k', '5', str(LIMIT_S + count * LIMIT_S // 5),
         f'bin/{program}', *arguments],
        cwd=PIGLIT, env=os.environ | HEADLESS | extra, text=True, errors='replace',
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def renderer(extra):
    output = start('glinfo', ['-auto', '-fbo'], extra).communicate()[0]
    return ' '.join(re.findall(r'^GL_(?:RENDERER|VERSION) = (.*)', output, re.M)) or output


def run_shaders(program, files, extra):
    """Yields (result, output) for the files in order, up to the first that does not pass.

    That one may have lost the device, so those after it get a new process.
    """
    with start(program, [*files, '-auto', '-fbo', '-report-subtests'], extra,
               len(files)) as process:
        output = ''
        ended = 0
        for line in process.stdout:
            output += line
            if found := re.match(r'PIGLIT: {"(?:subtest": {".*"|result") ?: "(\w+)"', line):
                yield found[1], output
                output = ''
                ended += 1
                if found[1] != 'pass' or ended == len(files):
                    process.terminate()
                    return
        yield f'ended with status {process.wait()}', output


def run_parser(command, extra):
    output = start(command[0], command[1:], extra).communicate()[0]
    found = re.search(r'^PIGLIT: {"result": "(\w+)"', output, re.M)
    return found[1] if found else 'crash', output


def run(tests, extra):
    """Yields (name, result, output) for each test."""
    for program in sorted({command[0] for command in tests.values()}):
        left = [name for name in tests if tests[name][0] == program]
        while left:
            if program.startswith('shader_runner'):
                files = [tests[name][1] for name in left[:TESTS_PER_PROCESS]]
                results = run_shaders(program, files, extra)
            else:
                results = [run_parser(tests[left[0]], extra)]
            for result, output in results:
                yield left.pop(0), result, output


def draw_sample(tests, seed):
    names = sorted(tests)
    random.Random(seed).shuffle(names)
    sample = []
    while len(sample) < SAMPLE_SIZE:
        if not names:
            sys.exit(f'Bail out! Only {len(sample)} tests pass on lavapipe.')
        wanted = SAMPLE_SIZE - len(sample)
        tried, names = {name: tests[name] for name in names[:wanted]}, names[wanted:]
        sample += [name for name, result, _ in run(tried, ON_LAVAPIPE) if result == 'pass']
    return sorted(sample)


def cached_sample():
    seed = int(os.environ.get('GLSL_SEED', '1'))
    tests = all_tests()
    reference = renderer(ON_LAVAPIPE)
    if not reference.startswith('zink (llvmpipe'):
        sys.exit(f'Bail out! The reference is not Zink on lavapipe, but {reference}')
    key = hashlib.sha256(json.dumps([reference, tests], sort_keys=True).encode()).hexdigest()
    path = Path(os.environ['TYCHO_CACHE'], 'glsl', f'{seed}-{key[:16]}.json')
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f'.{os.getpid()}')
        partial.write_text(json.dumps(draw_sample(tests, seed), indent=0))
        partial.replace(path)
    return {name: tests[name] for name in json.loads(path.read_text())}


def run_in_guest():
    found = {'renderer': renderer({}), 'results': {}}
    if found['renderer'].startswith('zink (Tycho'):
        Path('failures').mkdir(exist_ok=True)
        for name, result, output in run(json.loads(Path('sample.json').read_text()), {}):
            found['results'][name] = result
            if result != 'pass':
                print(f'# {result}: {name}', flush=True)
                Path('failures', name.replace('/', '@')).write_text(output)
    Path('results.json').write_text(json.dumps(found))


def judge():
    words = os.environ.get('TESTS', '').split()
    sample = {name: command for name, command in cached_sample().items()
              if not words or any(word in name for word in words)}
    if not sample:
        sys.exit('Bail out! No test of the sample has such a name.')
    Path('sample.json').write_text(json.dumps(sample))
    subprocess.run(['tycho', 'vm', '--clock', 'free', '--', os.path.abspath(__file__), 'guest'],
                   stdin=subprocess.DEVNULL, check=True)
    found = json.loads(Path('results.json').read_text())
    passed = {name for name, result in found['results'].items() if result == 'pass'}

    print('#', found['renderer'].replace('\n', '\n# '))
    cases = {'the renderer is Zink on Tycho': found['renderer'].startswith('zink (Tycho')}
    if words:
        cases |= {name: name in passed for name in sample}
    else:
        cases[f'at least {REQUIRED_PERCENT}% pass: {len(passed)} of {len(sample)} do'] = (
            100 * len(passed) >= REQUIRED_PERCENT * len(sample))
    for number, (name, is_ok) in enumerate(cases.items(), 1):
        print('ok' if is_ok else 'not ok', number, '-', name)
    print(f'1..{len(cases)}')
    return 0 if all(cases.values()) else 1


if __name__ == '__main__':
    if sys.argv[1:] == ['guest']:
        run_in_guest()
    elif not (PIGLIT / 'tests/shader.xml.gz').exists() or not LAVAPIPE.exists():
        print('1..0 # SKIP it needs the packages piglit and mesa-vulkan-drivers')
    elif sys.argv[1:] == ['sample']:
        print('\n'.join(cached_sample()))
    else:
        sys.exit(judge())
