// Collections, trait objects, wide integers, floats, unwinding, and a frame of several pages.
use std::collections::BTreeMap;
use std::hint::black_box;

trait Shape {
    fn area(&self) -> f64;
}

struct Square(f32);

impl Shape for Square {
    fn area(&self) -> f64 {
        f64::from(self.0 * self.0)
    }
}

#[inline(never)]
fn fill(bytes: &mut [u8], step: u8) -> u32 {
    for (index, byte) in bytes.iter_mut().enumerate() {
        *byte = (index as u8).wrapping_mul(step);
    }
    black_box(bytes).iter().map(|&byte| u32::from(byte)).sum()
}

#[inline(never)]
fn late_frame(n: i32) -> u32 {
    if n < 0 {
        return 0;
    }
    let mut buffer = [0; 10_000];
    if n == 0 { fill(&mut buffer, 3) + 1 } else { fill(&mut buffer[..5000], 5) + 2 }
}

#[inline(never)]
fn wide(a: u8, b: u64, c: u64, d: u64, e: u64, f: u128, g: u64) -> (u8, u128) {
    (a, f.wrapping_mul(u128::from(b + c)) / u128::from(d + e) + u128::from(g))
}

fn main() {
    let mut words = BTreeMap::new();
    for word in black_box("the quick fox and the lazy dog and the end").split(' ') {
        *words.entry(word).or_insert(0u32) += 1;
    }
    let shapes: Vec<Box<dyn Shape>> = (1..4).map(|side| Box::new(Square(side as f32 / 2.0)) as _).collect();
    let mut areas: Vec<_> = shapes.iter().map(|shape| shape.area()).collect();
    areas.sort_by(|a, b| b.total_cmp(a));
    println!("{words:?} {areas:?} {:?}", [-1, 0, 1].map(|n| late_frame(black_box(n))));
    println!("{:?}", wide(1, 2, 3, 4, 5, black_box(u128::MAX / 9), 7));
    let x = black_box(2.5f64);
    println!("{} {} {} {}", x.round_ties_even(), (x * 1e30) as i32, x.max(f64::NAN), black_box(200u8).saturating_add(99));
    #[cfg(panic = "unwind")]
    println!("{}", std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(areas.len()))).is_err());
}
