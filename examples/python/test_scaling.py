"""Uses the module with NumPy on the CPU back end, and with PyTorch and CuPy on a GPU.

Put the built module's folder in PYTHONPATH, and name the library: test_scaling.py WithNumPy.
"""

import gc
import importlib
import unittest
import weakref

import numpy

import scaling

TABLE = numpy.arange(6, dtype="float32").reshape(2, 3)
FACTORS = numpy.array([1, 10, 100], dtype="float32")


class Cases:
    """A subclass gives `api`, and says how to `place` an array, `fetch` it and find its address."""

    def setUp(self):
        self.scaler = scaling.Scaler(self.place(FACTORS))

    def assert_holds(self, array, expected):
        numpy.testing.assert_array_equal(self.fetch(array), expected)

    def test_a_result_arrives_without_a_copy(self):
        result = self.scaler.scaled(self.place(TABLE))
        theirs = self.api.from_dlpack(result)
        self.assertEqual(self.address(theirs), result.address)
        self.assert_holds(theirs, TABLE * FACTORS)

    def test_an_argument_is_changed_where_it_is_whatever_its_strides(self):
        expected = numpy.arange(48, dtype="float32").reshape(6, 8)
        theirs = self.place(expected)
        self.scaler.scale(theirs[1::2, 2:6].T)
        expected[1::2, 2:6] *= FACTORS[:, None]
        self.assert_holds(theirs, expected)

    def test_no_elements(self):
        result = self.scaler.scaled(self.place(TABLE[:0]))
        self.assertEqual(tuple(self.api.from_dlpack(result).shape), (0, 3))

    def test_a_result_lasts_until_both_sides_have_dropped_it(self):
        before = scaling.live_bytes()
        for first in (0, 1):
            sides = [self.scaler.scaled(self.place(TABLE))]
            sides.append(self.api.from_dlpack(sides[0]))
            del sides[first]
            self.scaler.scaled(self.place(TABLE + 1))  # It would reuse freed memory.
            self.assertEqual(scaling.live_bytes(), before + TABLE.nbytes)
            self.assert_holds(self.api.from_dlpack(*sides) if first else sides[0], TABLE * FACTORS)
            sides.clear()
            self.assertEqual(scaling.live_bytes(), before)

    def test_a_capsule_that_nobody_takes_frees_its_tensor(self):
        before = scaling.live_bytes()
        for version in (None, (1, 0)):
            capsule = self.scaler.scaled(self.place(TABLE)).__dlpack__(max_version=version)
            self.assertEqual(scaling.live_bytes(), before + TABLE.nbytes)
            del capsule
            self.assertEqual(scaling.live_bytes(), before)

    def test_an_argument_lasts_until_both_sides_have_dropped_it(self):
        factors = self.place(FACTORS)
        scaling.Scaler(factors)
        self.assert_holds(factors, FACTORS)
        scaler = scaling.Scaler(factors)
        is_held = self.watch(factors)
        del factors
        gc.collect()
        self.assertTrue(is_held())
        self.assert_holds(self.api.from_dlpack(scaler.scaled(self.place(TABLE))), TABLE * FACTORS)
        del scaler
        self.assertFalse(is_held())

    def watch(self, array):
        reference = weakref.ref(array)
        return lambda: reference() is not None

    def test_another_type_or_rank_is_refused_and_released(self):
        for wrong, cause in ((TABLE.astype("float64"), "holds float64"), (FACTORS, "has 1 axes")):
            theirs = self.place(wrong)
            is_held = self.watch(theirs)
            with self.assertRaisesRegex(scaling.ArgumentError, cause):
                self.scaler.scaled(theirs)
            del theirs
            gc.collect()
            self.assertFalse(is_held())


class OnGpu(Cases):
    """A subclass also gives `other_stream`, a context that the default stream does not wait for."""

    def test_an_array_on_the_cpu_is_refused(self):
        with self.assertRaisesRegex(scaling.ArgumentError, "is on the CPU"):
            self.scaler.scaled(TABLE)

    def test_gpukit_follows_work_that_is_queued_on_another_stream(self):
        with self.other_stream():
            x = self.place(numpy.zeros((20_000_000, 3), "float32"))
            for _ in range(200):
                x += 1
            y = self.api.from_dlpack(self.scaler.scaled(x))
            self.assert_holds(y[::1_000_000], numpy.tile(200 * FACTORS, (20, 1)))

    def test_another_stream_follows_work_that_gpukit_has_queued(self):
        result = self.scaler.scaled(self.place(numpy.zeros((20_000_000, 3), "float32")))
        with self.other_stream():
            for expected in (200, 400):  # The first round may wait while kernels load.
                for _ in range(200):
                    result.add(1)
                y = self.api.from_dlpack(result)
                self.assert_holds(y[::1_000_000], numpy.full((20, 3), expected))

    def test_memory_is_not_reused_while_another_stream_reads_it(self):
        x = self.place(numpy.ones((20_000_000, 3), "float32"))
        zeros = x * 0
        with self.other_stream():
            y = self.api.from_dlpack(self.scaler.scaled(x))
            total = y * 0
            for _ in range(200):
                total += y
        del y
        self.scaler.scaled(zeros)
        self.assert_holds(total[::1_000_000], numpy.tile(200 * FACTORS, (20, 1)))


@unittest.skipIf(scaling.on_gpu, "NumPy's arrays are on the CPU")
class WithNumPy(Cases, unittest.TestCase):
    api = numpy
    place = fetch = staticmethod(numpy.copy)

    def address(self, array):
        return array.ctypes.data


@unittest.skipUnless(scaling.on_gpu, "it needs the CUDA back end")
class WithTorch(OnGpu, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.api = importlib.import_module("torch")

    def place(self, array):
        return self.api.from_numpy(array).cuda()

    def fetch(self, array):
        return array.cpu().numpy()

    def address(self, array):
        return array.data_ptr()

    def watch(self, array):
        # PyTorch's memory can outlive the Python object.
        gc.collect()
        without = self.api.cuda.memory_allocated() - array.nbytes
        return lambda: self.api.cuda.memory_allocated() > without

    def other_stream(self):
        return self.api.cuda.stream(self.api.cuda.Stream())


@unittest.skipUnless(scaling.on_gpu, "it needs the CUDA back end")
class WithCuPy(OnGpu, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.api = importlib.import_module("cupy")

    def place(self, array):
        return self.api.asarray(array, blocking=True)

    def fetch(self, array):
        return array.get()

    def address(self, array):
        return array.data.ptr

    def other_stream(self):
        return self.api.cuda.Stream(non_blocking=True)


if __name__ == "__main__":
    unittest.main()
