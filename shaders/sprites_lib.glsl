/* The sprite buffer holds what the law computed, as one record of texels for each slot:
 *
 *   0  centre     alpha
 *   1  X axis     red
 *   2  Y axis     green
 *   3  Z axis     blue
 *   4  look, flipbook tile, and the V of the bottom and top edges. Only a DETAILED draw has this one.
 */

ivec2 slot_texel(int slot)
{
  return ivec2(slot % ROW_SLOTS, slot / ROW_SLOTS);
}

ivec2 record_texel(int slot, int plane)
{
  return slot_texel(slot) + ivec2(plane * ROW_SLOTS, 0);
}
