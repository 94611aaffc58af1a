"""Small models as coremltools converts them. None is saved."""

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import types

WEIGHT = np.random.default_rng(0).integers(-1, 2, (64, 64)).astype(np.float32)
PETS = ["cat", "dog", "rabbit"]


def convert(body, *specs, **options):
    """A spec is a shape, or one of coremltools' own."""
    specs = [mb.TensorSpec(spec) if isinstance(spec, tuple) else spec for spec in specs]
    program = mb.program(input_specs=specs, opset_version=ct.target.iOS18)(body)
    return ct.convert(
        program, minimum_deployment_target=ct.target.iOS18, skip_model_load=True, **options
    )


def half(*shape):
    return mb.TensorSpec(shape, types.fp16)


def dense():
    return convert(lambda x: mb.linear(x=x, weight=WEIGHT, name="y"), (1, 64))


def counter(step=mb.add):
    def body(x, total):
        result = step(x=mb.read_state(input=total), y=x, name="y")
        mb.coreml_update_state(state=total, value=result)
        return result

    return convert(body, half(1), mb.StateTensorSpec((1,), types.fp16))


def pets(classes=PETS, size=224):
    """Red is the first class, green the second and blue the third."""

    def body(image):
        levels = mb.conv(x=image, weight=np.eye(3, dtype=np.float32).reshape(3, 3, 1, 1))
        return mb.softmax(x=mb.reduce_mean(x=levels, axes=[2, 3]), name="scores")

    shape = (1, 3, size, size)
    return convert(
        body,
        shape,
        inputs=[ct.ImageType("image", shape, scale=1 / 255)],
        classifier_config=ct.ClassifierConfig(classes),
    )
