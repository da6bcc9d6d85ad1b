//! Graphs that are made from another: on other rows, with more of its nodes named, or from a file.

mod inspection;
mod responses;
mod rows;
mod stored;

pub use responses::Response;
