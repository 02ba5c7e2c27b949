//! The instruction sets that a scan can use.

use fearless_simd::{Level, Simd};

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    name: &'static str,
    pub(crate) level: Level,
}

impl Kernel {
    /// The fastest one.
    pub fn best() -> Self {
        Self::available().next().unwrap_or_else(Self::portable)
    }

    /// All that this CPU can run, fastest first. The last is always `portable`.
    pub fn available() -> impl Iterator<Item = Self> {
        let cpu = Level::new();
        let vector_levels: [(&str, Option<Level>); _] = [
            #[cfg(target_arch = "x86_64")]
            ("avx512", cpu.as_avx512().map(Simd::level)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", cpu.as_avx2().map(Simd::level)),
            #[cfg(target_arch = "x86_64")]
            ("sse4.2", cpu.as_sse4_2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", cpu.as_neon().map(Simd::level)),
        ];
        let present = |(name, level): (_, Option<Level>)| Some(Self { name, level: level? });
        vector_levels.into_iter().filter_map(present).chain([Self::portable()])
    }

    /// The one of this [name](Self::name), if this CPU can run it.
    pub fn named(name: &str) -> Option<Self> {
        Self::available().find(|kernel| kernel.name == name)
    }

    /// `avx512`, `avx2`, `sse4.2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        self.name
    }

    fn portable() -> Self {
        Self { name: "portable", level: Level::fallback() }
    }
}
