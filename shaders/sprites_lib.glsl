/* The sprite buffer holds what the law computed, as a record of texels for each slot. See `gpu_draw/record.py`. */

ivec2 slot_texel(int slot)
{
  return ivec2(slot % ROW_SLOTS, slot / ROW_SLOTS);
}

ivec2 record_texel(int slot, int plane)
{
  return slot_texel(slot) + ivec2(plane * ROW_SLOTS, 0);
}
