import numpy as np
import onnx
import onnxruntime
import pytest

from fulgurite.network import Network

KEY = bytes(range(32))


class Models:
    """Small models in ONNX's text form, and the two things that the chip is compared with."""

    @staticmethod
    def make(body, shape, constants=None, outputs=("y",), opset=17):
        """A constant is a list of integers, an array, or a tuple: the shape of random floats."""
        axes = ", ".join(map(str, shape))
        results = ", ".join(f"float[] {name}" for name in outputs)
        header = f'<ir_version: 8, opset_import: ["" : {opset}]>'
        model = onnx.parser.parse_model(f"{header} net (float[{axes}] x) => ({results}) {{{body}}}")
        rng = np.random.default_rng(1)
        for name, value in (constants or {}).items():
            if isinstance(value, tuple):
                value = rng.normal(0, np.prod(value[1:]) ** -0.5, value)
            array = np.asarray(value)
            array = array.astype(np.float32) if array.dtype.kind == "f" else array
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        return model

    @staticmethod
    def images(*shape, seed=2):
        return np.random.default_rng(seed).normal(size=shape).astype(np.float32)

    @staticmethod
    def oracle(model, images):
        """ONNX Runtime's outputs."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
        session = onnxruntime.InferenceSession(source, options)
        return session.run(None, {session.get_inputs()[0].name: images})

    def check(self, ol, model, images, bits=16, key=KEY, tolerance=0.002, activation_bits=16):
        """Near ONNX Runtime, equal to the integer model, and one list. Gives the network."""
        calibration = self.images(8, *images.shape[1:], seed=3)
        if activation_bits == 8:  # which leaves no room beyond calibration
            bits, tolerance, calibration = 8, 0.04, np.concatenate([images, calibration])
        network = Network.from_onnx(model, bits, calibration, activation_bits=activation_bits)
        both = network.run(ol, images, key), network.emulate(images)
        assert ol.last_run.doorbells == 1
        found, emulated = (each if isinstance(each, tuple) else [each] for each in both)
        expected = self.oracle(model, images)
        for output, floats, integers in zip(found, expected, emulated, strict=True):
            assert (output.shape, output.dtype) == (floats.shape, floats.dtype)
            assert np.abs(output - floats).max() <= tolerance * np.abs(floats).max()
            assert np.array_equal(output, integers)
        return network

    def residual(self, width=16):
        """A little of everything that a ResNet has."""
        body = """
            stem = Conv <pads = [1, 1, 1, 1]> (x, w0, b0)
            a = Relu(stem)
            inner = Conv <pads = [1, 1, 1, 1]> (a, w1)
            normal = BatchNormalization(inner, b0, b0, b0, variance)
            sum = Add(normal, a)
            b = Relu(sum)
            pool = GlobalAveragePool(b)
            flat = Flatten(pool)
            fc = Gemm <transB = 1> (flat, w2)
            y = Softmax(fc)"""
        weights = {"w0": (width, 3, 3, 3), "w1": (width, width, 3, 3), "w2": (5, width)}
        weights |= {"b0": (width,), "variance": np.full(width, 2.0)}
        return self.make(body, ["n", 3, "h", "w"], weights)


@pytest.fixture
def models():
    return Models()


@pytest.fixture
def ol(overlay):
    return overlay("vision")
