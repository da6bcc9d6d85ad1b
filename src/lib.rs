//! arboleda
