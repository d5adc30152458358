//! Sets of byte offsets within one object.

/// The offsets `start + i * stride`: for `i` below `count`, or for every integer `i` if that is unbounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Offsets {
    pub start: i32,
    /// 0 for the one offset `start`.
    pub stride: u32,
    count: u32,
}

const UNBOUNDED: u32 = u32::MAX;

pub(super) fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Offsets {
    pub const ZERO: Self = Self { start: 0, stride: 0, count: 1 };
    pub const ANY: Self = Self { start: 0, stride: 1, count: UNBOUNDED };

    pub fn exactly(offset: i64) -> Self {
        i32::try_from(offset).map_or(Self::ANY, |start| Self { start, ..Self::ZERO })
    }

    /// The elements of an array, or without a count those of one that may reach either way.
    pub(super) fn elements(stride: u64, count: Option<u64>) -> Self {
        match (i32::try_from(stride), count.map(|count| i32::try_from(count.saturating_mul(stride)))) {
            (Ok(0), _) => Self::ZERO,
            (Ok(stride), Some(Ok(size))) => Self { start: 0, stride: stride as u32, count: (size / stride) as u32 },
            (Ok(stride), _) => Self { start: 0, stride: stride as u32, count: UNBOUNDED },
            (Err(_), _) => Self::ANY,
        }
    }

    pub fn is_exact(self) -> bool {
        self.stride == 0
    }

    /// The first and the last offset, unless there are none.
    pub fn bounds(self) -> Option<(i64, i64)> {
        let start = i64::from(self.start);
        (self.count != UNBOUNDED).then(|| (start, start + i64::from(self.stride) * (i64::from(self.count) - 1)))
    }

    /// Every offset that differs from one of these by a multiple of `stride`.
    pub(super) fn repeated(self, stride: u32) -> Self {
        match gcd(self.stride, stride) {
            0 => self,
            stride => Self { start: i64::from(self.start).rem_euclid(stride.into()) as i32, stride, count: UNBOUNDED },
        }
    }

    /// Every sum of one of these and one of the others.
    #[inline]
    pub(super) fn plus(self, other: Self) -> Self {
        let Some(start) = self.start.checked_add(other.start) else { return Self::ANY };
        if self.is_exact() && other.is_exact() {
            return Self { start, ..Self::ZERO };
        }
        let stride = gcd(self.stride, other.stride);
        let span = self.bounds().zip(other.bounds()).map(|(a, b)| (a.1 - a.0) + (b.1 - b.0));
        match span.and_then(|span| i32::try_from(span).ok()) {
            Some(span) => Self { start, stride, count: span as u32 / stride + 1 },
            None => Self { start, ..Self::ZERO }.repeated(stride),
        }
    }

    /// Whether an access of `size` bytes at one of these may share a byte with such an access at one of the others.
    pub fn overlaps(self, size: u64, other: Self, other_size: u64) -> bool {
        let [size, other_size] = [size, other_size].map(|size| size.min(1 << 40) as i64);
        if let Some((ours, theirs)) = self.bounds().zip(other.bounds())
            && (ours.1 + size <= theirs.0 || theirs.1 + other_size <= ours.0)
        {
            return false;
        }
        match i64::from(gcd(self.stride, other.stride)) {
            0 => true,
            stride => {
                let ahead = (i64::from(other.start) - i64::from(self.start)).rem_euclid(stride);
                ahead < size || stride - ahead < other_size
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Offsets;

    #[test]
    fn fields_of_elements_stay_apart() {
        let element = Offsets::elements(16, None);
        let [first, second] = [0, 8].map(|field| element.plus(Offsets::exactly(field)));
        assert!(!first.overlaps(8, second, 8) && first.overlaps(9, second, 8));
        assert!(second.overlaps(8, Offsets::exactly(-24), 8) && !second.overlaps(8, Offsets::exactly(32), 8));
    }

    #[test]
    fn an_array_in_a_struct_ends() {
        let array = Offsets::exactly(8).plus(Offsets::elements(8, Some(2)));
        let touched = [0, 8, 16, 24].map(|field| array.overlaps(8, Offsets::exactly(field), 8));
        assert_eq!(touched, [false, true, true, false]);
    }
}
