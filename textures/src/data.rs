//! A slice that is borrowed or, with `std`, owned.

#[cfg(feature = "std")]
pub(crate) type Data<'a, T> = std::borrow::Cow<'a, [T]>;
#[cfg(not(feature = "std"))]
pub(crate) type Data<'a, T> = &'a [T];

pub(crate) const fn borrowed<T: Clone>(slice: &[T]) -> Data<'_, T> {
    #[cfg(feature = "std")]
    let slice = Data::Borrowed(slice);
    slice
}

#[inline]
pub(crate) fn slice<'d, T: Clone>(data: &'d Data<'_, T>) -> &'d [T] {
    data
}
