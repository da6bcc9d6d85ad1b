//! Vector kernels of arboleda, chosen at run time.
