autocmd BufRead,BufNewFile *.mil set filetype=mil
