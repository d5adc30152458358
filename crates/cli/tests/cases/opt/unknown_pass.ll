; pointee opt --pass ptrtoaddr,inline
