Rails.application.routes.draw do
  resources :products
  resources :shelves, :orders, :searches, :payments, :exports, :forecasts, only: :show
end
