// The draws that the table names, and the steps that several of them share.
#pragma once

#include "oracle/draft.hpp"

namespace oracle::draw {

/// Sources called a and b and a destination, with one valid region but for a few run-time mismatches.
/// `mismatches` is their percentage on a2a3, where they change what some instructions do.
Instruction elementwise(Draft& draft, Type type, int sources, int mismatches = 8);

/// Places the operands, sometimes spoiled, and otherwise sometimes with the destination on a source.
void place_maybe_in_place(Draft& draft, Instruction& instruction, int tmp_bytes = 0);

/// Sometimes draws the whole case on a subview or a reshaped tile, and says whether it did.
bool maybe_on_a_view(Draft& draft);

/// Mostly keeps the factors of a product near 1, since others soon give zero or infinity in any order.
void maybe_near_one(Draft& draft);

void tload(Draft& draft);
void tstore(Draft& draft);
void tmov(Draft& draft);
void tfillpad(Draft& draft);
void texpands(Draft& draft);

void column_arg(Draft& draft);
void row_arg(Draft& draft);
void part_arg(Draft& draft);
void column_reduce(Draft& draft);
void row_reduce(Draft& draft);

void two_tiles(Draft& draft);
void with_scalar(Draft& draft);

void maybe_precise(Draft& draft, Instruction& instruction);

/// Draws the precision, and mostly keeps a, b and the scalar from values that a divide refuses.
void prepare_to_divide(Draft& draft, Instruction& instruction);

void tcvt(Draft& draft);
void divide(Draft& draft);
void function(Draft& draft);
void power(Draft& draft);
void tquant(Draft& draft);
void tdequant(Draft& draft);

void multiply_add(Draft& draft);
void relu_conversion(Draft& draft);
void tadddeqrelu(Draft& draft);
void tpairreducesum(Draft& draft);
void three_terms(Draft& draft);

void tcolsum(Draft& draft);
void trowexpand(Draft& draft);
void tcolexpand(Draft& draft);
void row_broadcast(Draft& draft);
void column_broadcast(Draft& draft);
void one_tile(Draft& draft);
void tsubs(Draft& draft);
void taxpy(Draft& draft);
void tprelu(Draft& draft);
void bitwise(Draft& draft);
void shift(Draft& draft);
void part(Draft& draft);
void remainder(Draft& draft);
void compare(Draft& draft);
void select(Draft& draft);

void tci(Draft& draft);
void ttri(Draft& draft);
void window(Draft& draft);
void tconcat(Draft& draft);
void tconcatidx(Draft& draft);
void interleave(Draft& draft);
void thistogram(Draft& draft);
void trandom(Draft& draft);
void ttrans(Draft& draft);
void tmov_to_nz(Draft& draft);
void tmov_to_zn(Draft& draft);
void nz_window(Draft& draft);
void tgather(Draft& draft);
void tscatter(Draft& draft);
void tgatherb(Draft& draft);
void tsort32(Draft& draft);
void tmrgsort(Draft& draft);
void mgather(Draft& draft);
void mscatter(Draft& draft);
void tprefetch(Draft& draft);

}  // namespace oracle::draw
