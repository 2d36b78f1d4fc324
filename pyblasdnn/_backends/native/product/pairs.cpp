// Products of int8 matrices, with two terms of each sum in one lane. See Pair in spans.hpp.
#include "pyblasdnn/_backends/native/product/strips.hpp"

namespace LEVEL {

void install_product_pairs(Kernels &table)
{
    table.product_pairs.lanes = LANES<Pair>;
    table.product_pairs.panel = PANEL<Pair>;
    table.product_pairs.packs_in_tile = true;
    table.product_pairs.strips = strips<Pair>;
}

} // namespace LEVEL
