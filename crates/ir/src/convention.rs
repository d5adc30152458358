//! Calling conventions.

/// A calling convention. Any number up to 1023 is valid, and is spelled `cc N` if it has no keyword.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Convention(pub u16);

impl Convention {
    pub const C: Self = Self(ccc as u16);
    pub const FAST: Self = Self(fastcc as u16);
}

/// The numbers of `riscv_vls_cc(32)` to `riscv_vls_cc(65536)`.
pub const RISCV_VECTOR_LENGTHS: std::ops::RangeInclusive<u64> = 112..=123;

names! {
    /// The conventions that have a keyword.
    pub const KEYWORDS {
        ccc = 0,
        fastcc = 8,
        coldcc = 9,
        ghccc = 10,
        webkit_jscc = 12 until 17,
        anyregcc = 13,
        preserve_mostcc = 14,
        preserve_allcc = 15,
        swiftcc = 16,
        cxx_fast_tlscc = 17,
        tailcc = 18 since 10,
        cfguard_checkcc = 19 since 10,
        swifttailcc = 20 since 13,
        preserve_nonecc = 21 since 19,
        x86_stdcallcc = 64,
        x86_fastcallcc = 65,
        arm_apcscc = 66,
        arm_aapcscc = 67,
        arm_aapcs_vfpcc = 68,
        msp430_intrcc = 69,
        x86_thiscallcc = 70,
        ptx_kernel = 71,
        ptx_device = 72,
        spir_func = 75,
        spir_kernel = 76,
        intel_ocl_bicc = 77,
        x86_64_sysvcc = 78,
        win64cc = 79,
        x86_vectorcallcc = 80,
        hhvmcc = 81,
        hhvm_ccc = 82,
        x86_intrcc = 83,
        avr_intrcc = 84,
        avr_signalcc = 85,
        amdgpu_vs = 87,
        amdgpu_gs = 88,
        amdgpu_ps = 89,
        amdgpu_cs = 90,
        amdgpu_kernel = 91,
        x86_regcallcc = 92,
        amdgpu_hs = 93,
        amdgpu_ls = 95,
        amdgpu_es = 96,
        aarch64_vector_pcs = 97 since 8,
        aarch64_sve_vector_pcs = 98 since 10,
        amdgpu_gfx = 100 since 12,
        aarch64_sme_preservemost_from_x0 = 102 since 16,
        aarch64_sme_preservemost_from_x2 = 103 since 16,
        amdgpu_cs_chain = 104 since 17,
        amdgpu_cs_chain_preserve = 105 since 17,
        m68k_rtdcc = 106 since 18,
        graalcc = 107 since 18,
        riscv_vector_cc = 110 since 19,
        aarch64_sme_preservemost_from_x1 = 111 since 19,
        amdgpu_gfx_whole_wave = 124 since 22,
        cheriot_compartmentcallcc = 125 since 22,
        cheriot_compartmentcalleecc = 126 since 22,
        cheriot_librarycallcc = 127 since 22,
    }
}
