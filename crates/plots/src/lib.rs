//! Pictures of fits and of gradient descent, as SVG and PNG.
