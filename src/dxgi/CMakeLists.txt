weft_add_dll(dxgi)
