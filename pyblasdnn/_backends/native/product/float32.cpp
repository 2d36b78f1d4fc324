// Products of float32 matrices.
#include "pyblasdnn/_backends/native/product/real.hpp"

namespace LEVEL {

void install_product_float32(Kernels &table)
{
    install_real<float>(table.product[KIND_F32]);
}

} // namespace LEVEL
