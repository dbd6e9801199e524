# SPDX-License-Identifier: MIT
"""PyOpenCL's arrays, reductions and scans against NumPy. Prints TAP."""
import sys
import traceback

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl import algorithm, clmath, elementwise, reduction, scan

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
# No multiple of a work-group, and enough for a scan's second level.
COUNT = 20011
equal = np.testing.assert_array_equal
close = np.testing.assert_allclose


def both(values):
    return values, cla.to_device(queue, values)


def reals(dtype):
    return both(random.uniform(0.5, 2, COUNT).astype(dtype))


def integers(dtype=np.int32):
    return both(random.integers(-1000, 1000, COUNT).astype(dtype))


def arithmetic_on_arrays():
    for dtype in np.float32, np.float64:
        (a, x), (b, y) = reals(dtype), reals(dtype)
        close((2 * x + y / x).get(), 2 * a + b / a, rtol=4 * np.finfo(dtype).eps)


def complex_products():
    a, x = both((reals(np.float32)[0] * (1 + 2j)).astype(np.complex64))
    close((x * x).get(), a * a, rtol=1e-6)


def mathematical_functions():
    for dtype in np.float32, np.float64:
        a, x = reals(dtype)
        for name in 'exp', 'sin':
            close(getattr(clmath, name)(x).get(), getattr(np, name)(a),
                  rtol=8 * np.finfo(dtype).eps)


def slices_fills_and_gathers():
    a, x = integers()
    a[100:200] = 7
    x[100:200].fill(7)
    indices, on_device = both(random.integers(0, COUNT, 999).astype(np.int32))
    equal(cla.take(x, on_device).get(), a[indices])
    equal(x[50:250].get(), a[50:250])


def an_elementwise_kernel():
    a, x = integers(np.int64)
    elementwise.ElementwiseKernel(context, 'long *x', 'x[i] = x[i] * x[i] + i')(x)
    equal(x.get(), a * a + np.arange(COUNT))


def sums_extremes_and_dot_products():
    a, x = integers()
    equal([cla.sum(x).get(), cla.max(x).get()], [a.sum(), a.max()])
    a, x = reals(np.float64)
    close(cla.dot(x, x).get(), a @ a, rtol=1e-12)


def a_reduction_kernel():
    a, x = integers()
    kernel = reduction.ReductionKernel(context, np.int32, '0', 'a ^ b', 'x[i] * 3',
                                       'const int *x')
    equal(kernel(x).get(), np.bitwise_xor.reduce(a * 3))


def inclusive_and_exclusive_scans():
    a, x = integers()
    equal(scan.InclusiveScanKernel(context, np.int32, 'a+b', '0')(x.copy()).get(),
          np.cumsum(a))
    equal(scan.ExclusiveScanKernel(context, np.int32, 'a+b', '0')(x).get(),
          np.cumsum(a) - a)


def compaction_by_a_scan():
    a, x = integers()
    kept, count, _ = algorithm.copy_if(x, 'ary[i] > 300')
    equal(kept.get()[:count.get()], a[a > 300])


cases = [arithmetic_on_arrays, complex_products, mathematical_functions,
         slices_fills_and_gathers, an_elementwise_kernel,
         sums_extremes_and_dot_products, a_reduction_kernel,
         inclusive_and_exclusive_scans, compaction_by_a_scan]
print(f'1..{len(cases)}')
failures = 0
for number, case in enumerate(cases, 1):
    try:
        case()
        verdict = 'ok'
    except Exception:
        traceback.print_exc()
        verdict = 'not ok'
        failures += 1
    print(f'{verdict} {number} - {case.__name__.replace("_", " ")}', flush=True)
sys.exit(bool(failures))
