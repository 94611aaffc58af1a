"""For every op, a function that draws arguments for it."""

from oracle.cases import compression, control, creation, elementwise, images, layers, layout

CASES = {
    op: function
    for family in (compression, control, creation, elementwise, images, layers, layout)
    for function in vars(family).values()
    for op in getattr(function, "ops", ())
}
