//! Each command's arguments, and what it does.

pub mod ask;
pub mod compare;
pub mod export;
pub mod extend;
pub mod fit;
pub mod merge;
pub mod report;
pub mod summary;
