//! Where inputs lie in space: on the sphere, and with axes that are turned and stretched.

use nalgebra::Matrix2;

use super::kernel::Geometry;

/// The Earth's mean radius, in km.
const RADIUS: f64 = 6371.0088;

/// Longitude and latitude become km east and north of a centre, and one more coordinate at the end km up from it.
/// Distances are then chords, under which every kernel is valid.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Sphere {
    pub inputs: [usize; 2],
    /// In degrees.
    pub centre: [f64; 2],
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Frame {
    pub sphere: Option<Sphere>,
    /// Acts on east and north, or on the two inputs. Its determinant is 1.
    pub stretch: Option<[[f64; 2]; 2]>,
    /// How the coordinates combine, where that is not as the model says.
    pub geometry: Option<Geometry>,
}

impl Frame {
    /// Whether it leaves every place where it is.
    pub fn is_none(&self) -> bool {
        self.sphere.is_none() && self.stretch.is_none()
    }

    /// Moves places that are given as a list of values for each input.
    pub fn apply(&self, columns: &mut Vec<Vec<f64>>) {
        let count = columns[0].len();
        let [east, north] = self.sphere.map_or([0, 1], |sphere| sphere.inputs);
        if let Some(Sphere { centre, .. }) = self.sphere {
            let (sin_centre, cos_centre) = centre[1].to_radians().sin_cos();
            let place = |i: usize| {
                let (sin_east, cos_east) = (columns[east][i] - centre[0]).rem_euclid(360.0).to_radians().sin_cos();
                let (sin, cos) = columns[north][i].to_radians().sin_cos();
                (columns[east][i], columns[north][i]) =
                    (RADIUS * cos * sin_east, RADIUS * (sin * cos_centre - cos * cos_east * sin_centre));
                RADIUS * (sin * sin_centre + cos * cos_east * cos_centre - 1.0)
            };
            let up = (0..count).map(place).collect();
            columns.push(up);
        }
        for (i, matrix) in self.stretch.iter().flat_map(|matrix| (0..count).map(move |i| (i, matrix))) {
            [columns[east][i], columns[north][i]] =
                matrix.map(|row| row[0] * columns[east][i] + row[1] * columns[north][i]);
        }
    }

    /// The direction in which λ is longest, in degrees from the first axis towards the second, and how many times as
    /// long it is as across. λ itself is the geometric mean of the two.
    pub fn anisotropy(&self) -> Option<(f64, f64)> {
        let [[a, b], [c, d]] = self.stretch?;
        let matrix = Matrix2::new(a, b, c, d);
        let eigen = matrix.tr_mul(&matrix).symmetric_eigen();
        let longest = eigen.eigenvectors.column(eigen.eigenvalues.imin());
        Some((longest[1].atan2(longest[0]).to_degrees().rem_euclid(180.0), eigen.eigenvalues.max()))
    }
}
