//! Flat vectors of the element types that files can hold.

/// A flat vector of numbers or flags. A [`Group`](crate::Group) takes the first three kinds.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Arrow's `float64`.
    F64(Vec<f64>),
    /// Arrow's `int64`.
    I64(Vec<i64>),
    /// Arrow's `bool`.
    Bool(Vec<bool>),
    /// Arrow's `uint8`.
    U8(Vec<u8>),
    /// Arrow's `uint32`.
    U32(Vec<u32>),
}

impl Values {
    /// The number of elements.
    pub fn len(&self) -> usize {
        match self {
            Self::F64(values) => values.len(),
            Self::I64(values) => values.len(),
            Self::Bool(values) => values.len(),
            Self::U8(values) => values.len(),
            Self::U32(values) => values.len(),
        }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Borrows the elements, if they are of type `T`.
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        T::borrow(self)
    }

    /// Takes the elements, if they are of type `T`.
    pub fn into_vec<T: Element>(self) -> Option<Vec<T>> {
        T::take(self)
    }
}

/// A type that [`Values`] can hold: `f64`, `i64`, `bool`, `u8` or `u32`.
pub trait Element: sealed::Variant {}

mod sealed {
    use super::Values;

    pub trait Variant: Sized {
        fn borrow(values: &Values) -> Option<&[Self]>;
        fn take(values: Values) -> Option<Vec<Self>>;
    }
}

macro_rules! elements {
    ($($element:ty => $variant:ident),*) => {$(
        impl Element for $element {}

        impl sealed::Variant for $element {
            fn borrow(values: &Values) -> Option<&[Self]> {
                match values {
                    Values::$variant(values) => Some(values),
                    _ => None,
                }
            }

            fn take(values: Values) -> Option<Vec<Self>> {
                match values {
                    Values::$variant(values) => Some(values),
                    _ => None,
                }
            }
        }

        impl From<Vec<$element>> for Values {
            fn from(values: Vec<$element>) -> Self {
                Self::$variant(values)
            }
        }
    )*};
}

elements!(f64 => F64, i64 => I64, bool => Bool, u8 => U8, u32 => U32);
