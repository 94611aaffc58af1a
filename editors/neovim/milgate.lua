-- Starts `milgate lsp` for MIL files. Needs Neovim 0.8 or later.
vim.filetype.add({ extension = { mil = "mil" } })
vim.api.nvim_create_autocmd("FileType", {
  pattern = "mil",
  callback = function()
    vim.lsp.start({ name = "milgate", cmd = { "milgate", "lsp" }, root_dir = vim.fn.getcwd() })
  end,
})
