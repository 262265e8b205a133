//! A slice that is borrowed or, with an allocator, owned.

#[cfg(feature = "in-memory")]
pub(crate) type Data<'a, T> = std::borrow::Cow<'a, [T]>;
#[cfg(not(feature = "in-memory"))]
pub(crate) type Data<'a, T> = &'a [T];

pub(crate) const fn borrowed<T: Clone>(slice: &[T]) -> Data<'_, T> {
    #[cfg(feature = "in-memory")]
    let slice = Data::Borrowed(slice);
    slice
}

#[inline]
pub(crate) fn slice<'d, T: Clone>(data: &'d Data<'_, T>) -> &'d [T] {
    data
}
