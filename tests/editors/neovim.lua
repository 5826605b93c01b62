-- Warn, fix and clear, in a Neovim that is set up as docs/editors.md says.
local function wait(what, condition)
  assert(vim.wait(60000, condition, 20), "gave up waiting until " .. what)
end

dofile(arg[1])
vim.cmd.edit("tests/test_net.py")
local test = vim.api.nvim_get_current_buf()
wait("the test has a warning", function() return #vim.diagnostic.get(test) == 1 end)
local gap = vim.diagnostic.get(test)[1]
assert(gap.code == "hidden-name", gap.code)
assert(vim.api.nvim_buf_get_text(test, gap.lnum, gap.col, gap.end_lnum, gap.end_col, {})[1] == "max_jitter")

vim.api.nvim_win_set_cursor(0, { gap.lnum + 1, gap.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait("no file has a warning", function() return #vim.diagnostic.get() == 0 end)
vim.cmd.wall()
