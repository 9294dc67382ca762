//! The kinds of truth.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Fractional Brownian motion, integrated once or twice above smoothness 1 and 2.
    Fractional,
    /// Covariance (e^(−0.2|x−y|) − e^(−0.2(x+y)))/4.
    OrnsteinUhlenbeck,
    /// sin(10x), plus 1 from x = 0.55 on.
    Jump,
    /// sin(10x).
    Smooth,
    /// Σₖ 3^(−ks)·(sin(2π·3ᵏx + k) − sin k) for k < 40.
    Weierstrass,
    /// A random sum of Matérn kernels with λ = 1, whose order ν is the truth's `smoothness`.
    KernelSum,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Truth {
    pub family: Family,
    /// s = ℓ + H. The families of fixed smoothness ignore it.
    pub smoothness: f64,
}

/// Whether H is from 0.01 to 0.99, and ℓ at most 2.
pub fn is_drawable(smoothness: f64) -> bool {
    (0.0..3.0).contains(&smoothness) && (smoothness.fract() - 0.5).abs() <= 0.49 + 1e-9
}

impl Truth {
    pub fn fractional(smoothness: f64) -> Self {
        Self { family: Family::Fractional, smoothness }
    }

    pub fn has_smoothness(self) -> bool {
        matches!(self.family, Family::Fractional | Family::Weierstrass | Family::KernelSum)
    }

    pub fn is_random(self) -> bool {
        matches!(self.family, Family::Fractional | Family::OrnsteinUhlenbeck | Family::KernelSum)
    }

    pub fn title(self) -> &'static str {
        match self.family {
            Family::Fractional if self.smoothness < 1.0 => "fBM",
            Family::Fractional if self.smoothness < 2.0 => "integrated fBM",
            Family::Fractional => "twice-integrated fBM",
            Family::OrnsteinUhlenbeck => "Ornstein-Uhlenbeck",
            Family::Jump => "sine with a jump",
            Family::Smooth => "sine",
            Family::Weierstrass => "Weierstrass",
            Family::KernelSum => "sum of Matérn kernels",
        }
    }
}
