//! Drawing boxes and numbers on a frame's planes.

use super::planes::Matrix;

/// Each digit's seven rows of five dots.
#[rustfmt::skip]
const DIGITS: [[u8; 7]; 10] = [
    [14, 17, 17, 17, 17, 17, 14], [4, 12, 4, 4, 4, 4, 14], [14, 17, 1, 2, 4, 8, 31],
    [30, 1, 1, 14, 1, 1, 30], [2, 6, 10, 18, 31, 2, 2], [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14], [31, 1, 2, 4, 8, 8, 8], [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
];

const BLACK: [u8; 3] = [16, 128, 128];

pub(super) struct Overlay<'a> {
    planes: &'a mut [u8],
    size: [usize; 2],
    matrix: Matrix,
    /// The width of a line and of a digit's dot. It is even, like every corner, so colours stay pure.
    dot: i64,
}

impl<'a> Overlay<'a> {
    /// On I420 planes of an even size.
    pub(super) fn new(planes: &'a mut [u8], size: [usize; 2], matrix: Matrix) -> Self {
        Self { planes, size, matrix, dot: 2 * (1 + size[0].min(size[1]) as i64 / 900) }
    }

    /// Each person has a left, top, width and height. No line crosses a number.
    pub(super) fn draw(&mut self, boxes: &[(usize, [f32; 4])]) {
        let visible =
            boxes.iter().filter_map(|&(person, bounds)| Some((person, self.corners(bounds)?)));
        let visible = Vec::from_iter(visible);
        for &(person, [left, top, right, bottom]) in &visible {
            let colour = self.matrix.convert(colour_of(person));
            self.fill([left, top, right, top + self.dot], colour);
            self.fill([left, bottom - self.dot, right, bottom], colour);
            self.fill([left, top, left + self.dot, bottom], colour);
            self.fill([right - self.dot, top, right, bottom], colour);
        }
        visible.into_iter().for_each(|(person, [left, top, ..])| self.label(person, [left, top]));
    }

    /// The part of a box within the frame, if there is one.
    fn corners(&self, [left, top, width, height]: [f32; 4]) -> Option<[i64; 4]> {
        let corners = [left, top, left + width, top + height];
        let even =
            |at: usize| 2 * (corners[at].clamp(0.0, self.size[at % 2] as f32) / 2.0).round() as i64;
        Some([0, 1, 2, 3].map(even))
            .filter(|[left, top, right, bottom]| left < right && top < bottom)
    }

    /// A tag on top of a box, or within the frame where there is no room.
    fn label(&mut self, person: usize, [left, bottom]: [i64; 2]) {
        let (digits, dot) = (person.to_string(), self.dot);
        let [width, height] = [(6 * digits.len() as i64 + 1) * dot, 9 * dot];
        let (left, top) = (left.min(self.size[0] as i64 - width).max(0), (bottom - height).max(0));
        self.fill([left, top, left + width, top + height], self.matrix.convert(colour_of(person)));
        for (place, digit) in (0..).zip(digits.bytes()) {
            for (row, dots) in (1..).zip(DIGITS[usize::from(digit - b'0')]) {
                for column in (1..=5).filter(|column| dots >> (5 - column) & 1 == 1) {
                    let (x, y) = (left + (6 * place + column) * dot, top + row * dot);
                    self.fill([x, y, x + dot, y + dot], BLACK);
                }
            }
        }
    }

    fn fill(&mut self, corners: [i64; 4], colour: [u8; 3]) {
        let corners =
            [0, 1, 2, 3].map(|at| corners[at].clamp(0, self.size[at % 2] as i64) as usize);
        let pixels = self.size[0] * self.size[1];
        for ((start, shrink), level) in
            [(0, 1), (pixels, 2), (pixels * 5 / 4, 2)].into_iter().zip(colour)
        {
            let [left, top, right, bottom] = corners.map(|corner| corner / shrink);
            for y in top..bottom {
                self.planes[start + y * self.size[0] / shrink..][left..right].fill(level);
            }
        }
    }
}

/// Steps of the golden angle keep the hues of near numbers far apart. All are light, under black digits.
fn colour_of(person: usize) -> [u8; 3] {
    let hue = 6.0 * (person as f64 * 0.381_966).fract();
    let least = [60.0, 140.0][person / 5 % 2];
    [0.0, 4.0, 2.0].map(|offset: f64| {
        let share = (((hue + offset) % 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
        (least + share * (255.0 - least)) as u8
    })
}
