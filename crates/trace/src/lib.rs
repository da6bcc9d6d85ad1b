//! Traces as Arrow files that ArviZ can open.
